#!/bin/sh
# Records the vectors of the current transcript format. It needs Linux with user
# namespaces: the checkout is built on a private /srv, so that no path of this
# machine is in them. Released vectors are never recorded again.
set -eu
cd "$(dirname "$0")/../.."
vectors=testdata/transcripts/1
for release in $(git tag --list 'v*'); do
	if git cat-file -e "$release:$vectors/valid.jsonl" 2>/dev/null; then
		echo "$vectors was released in $release, and every later version must read it as it is" >&2
		exit 1
	fi
done
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
go build -buildvcs=false -o "$scratch/converge-gate" ./cmd/converge-gate
env -i PATH="/usr/bin:/bin" HOME=/srv GIT_CONFIG_NOSYSTEM=1 GATE="$scratch/converge-gate" \
	unshare --map-root-user --mount sh -eu >"$scratch/valid.jsonl" <<'FIXTURE'
mount -t tmpfs none /srv
cd /srv
git config --global user.name 'Gate Test'
git config --global user.email test@example.invalid
git config --global init.defaultBranch main
git init -q --bare forge.git
git init -q ws
cd ws
printf '%s\n' .worktrees/ node_modules/ >.gitignore
seq 1 20 >notes.txt
git add -A
git commit -q -m Start
git remote add origin file:///srv/forge.git
git push -q -u origin main >/dev/null
for name in docs fix-login release; do git worktree add -q -b $name .worktrees/$name; done
git worktree lock --reason 'on a removable drive' .worktrees/release
cd .worktrees/fix-login
echo retry >login.txt
git add login.txt
git commit -q -m 'Retry the login once'
echo idea >plan.md
mkdir ../docs/node_modules
echo cached >"../docs/node_modules/$(printf 'caf\351').js"
git -C /srv/ws update-ref "refs/heads/$(printf 'caf\351')" HEAD
cd /srv/ws
"$GATE" check --transcript-dir /srv/runs >/dev/null || test $? = 1
cat /srv/runs/*/transcript.jsonl
FIXTURE
mkdir -p $vectors
cp "$scratch/valid.jsonl" $vectors/valid.jsonl
go test ./transcripts -count=1 -run '^TestVectors$' -derive-vectors
