#!/usr/bin/env bash
# Finds or builds the gate for action.yml, and sets the step output "binary".
# With --if-go, the lack of a suitable Go is no error: the output "go-version"
# then says which one to install. This must run on macOS's bash 3.2.
set -euo pipefail

module=github.com/converge-gate/converge-gate

fail() {
	printf '::error title=converge-gate::%s\n' "$1"
	exit "$2"
}

output() { printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"; }

# The input is never echoed: it could hold a workflow command.
use_given() {
	local found=
	case $INPUT_BINARY in
	*$'\n'* | *$'\r'*) ;;
	*/* | *\\*) found=$INPUT_BINARY ;;
	*) found=$(type -P -- "$INPUT_BINARY") || true ;;
	esac
	[[ -f $found && -x $found ]] ||
		fail "input binary: no such program: give the path of an executable converge-gate, such as ./bin/converge-gate, or a name on PATH" 2
	output binary "$found"
}

# A Go that is too old refuses to load go.mod. One in the tool cache is used
# where it lies, since setup-go would change PATH for the rest of the job.
find_go() {
	local candidate
	for candidate in go "${RUNNER_TOOL_CACHE:-$RUNNER_TEMP}"/go/*/*/bin/go; do
		if "$candidate" list -m >/dev/null 2>&1; then
			go=$candidate
			return 0
		fi
	done
	return 1
}

in_workspace() {
	local dir=$1
	until [[ $dir -ef ${GITHUB_WORKSPACE:-} ]]; do
		[[ $(dirname "$dir") != "$dir" ]] || return 1
		dir=$(dirname "$dir")
	done
}

# The job's own cache may be warm, so it is used unless it is missing or would dirty the workspace.
choose_cache() {
	local dir
	dir=$("$go" env "$1")
	if [[ -z $dir || $dir == off ]] || in_workspace "$dir"; then
		export "$1=$RUNNER_TEMP/converge-gate/$1"
	fi
}

# Go's own stamp would run git status, in whichever repository lies above the source.
stamp() {
	# shellcheck disable=SC2016 # git archive fills this in
	local commit='$Format:%H$' ref=${PWD##*/}
	if [[ -e .git ]]; then
		commit=$(git --git-dir=.git rev-parse --verify -q HEAD 2>/dev/null) || true
	fi
	if [[ $commit =~ ^[0-9a-f]{40,64}$ ]]; then
		printf ' -X %s/gate.buildCommit=%s' "$module" "$commit"
	fi
	# The runner names the directory after the ref in the uses line.
	if [[ $ref =~ ^v[0-9][0-9A-Za-z.-]*$ ]]; then
		printf ' -X %s/gate.buildVersion=%s' "$module" "$ref"
	fi
}

if [[ -n ${INPUT_BINARY:-} ]]; then
	use_given
	exit
fi

cd "$GITHUB_ACTION_PATH"
# What the job set for its own code must not shape this build. GOFLAGS gets a
# value because an empty one would yield to "go env -w".
unset GOROOT GOEXPERIMENT GOFIPS140 GOAMD64 GOARM64
export GOFLAGS='-mod=readonly -modcacherw -buildvcs=false' GOWORK=off GO111MODULE=on GOTOOLCHAIN=local CGO_ENABLED=0 GOTMPDIR=$RUNNER_TEMP

if ! find_go; then
	needed=$(sed -n 's/^go \([0-9.]*\).*/\1/p' go.mod)
	[[ ${1:-} == --if-go ]] || fail "no Go $needed or newer was found: install one, or set the input binary" 3
	output go-version "~$needed"
	exit
fi
choose_cache GOCACHE
choose_cache GOMODCACHE
GOOS=$("$go" env GOHOSTOS)
GOARCH=$("$go" env GOHOSTARCH)
export GOOS GOARCH

binary=$RUNNER_TEMP/converge-gate/bin/converge-gate$("$go" env GOEXE)
"$go" build -ldflags "-s -w$(stamp)" -o "$binary" ./internal/action/standalone ||
	fail "the gate could not be built: if this runner cannot reach a Go module proxy, set the input binary" 3
output binary "$binary"
