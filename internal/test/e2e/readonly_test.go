//go:build unix

package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/report"
)

// witnessed is a script that defines program NAME, which prints the command line
// of a program that notes in $ROOT/ran that it was run.
const witnessed = `
	program() {
		mkdir -p "$ROOT/programs"
		printf '#!/bin/sh\necho %s >>"%s/ran"\nexit 1\n' "$1" "$ROOT" >"$ROOT/programs/$1"
		chmod +x "$ROOT/programs/$1"
		echo "$ROOT/programs/$1"
	}
`

// busyRepository gives every question something to do: stale stat data, flags,
// a stash, a signed commit, and a squash whose file has changed since.
const busyRepository = withSubmodule + `
	printf '%s\n' '*.txt diff=conv merge=mine filter=plain' '*.one filter=conditional' '*.two filter=own' '*.three filter=included' >.gitattributes
	for f in a.one a.two a.three flagged; do echo text >$f; done
	git add -A; git commit -q -m attributes; publish
	(cd lib; commit .gitattributes '* filter=inner'; publish)
	git commit -q -a -m bump; publish
	git -C "$TREE" merge -q main
	(cd "$TREE"; commit notes.txt "$(echo first; seq 1 20)"; commit notes.txt "$(echo top; seq 1 20)"; publish)
	commit notes.txt "$(seq 1 21)"; squash_merge feat 2>/dev/null
	git worktree add -q -b b .wt/b
	header=gpgsig; [ "$(git rev-parse --show-object-format)" = sha1 ] || header=gpgsig-sha256
	signed=$(git cat-file commit "$(git commit-tree -p HEAD -m signed 'HEAD^{tree}')" | sed '/^committer /a\
'$header' -----BEGIN PGP SIGNATURE-----\
 \
 AAAA\
 -----END PGP SIGNATURE-----' | git hash-object -t commit -w --stdin)
	git update-ref --create-reflog -m commit:signed refs/heads/signed "$signed"
	echo stashed >notes.txt; git stash -q
	git update-index --assume-unchanged flagged; echo edit >flagged
	git update-index --split-index --untracked-cache 2>/dev/null
	git clone -q --bare "$FORGE" ../.bare
	mkdir -p "$TREE/node_modules/x"; echo x >"$TREE/node_modules/x/index.js"
	find . -name .git -prune -o -type f -exec touch -t 202001010000 {} +
`

const everyProgram = witnessed + `
	mkdir -p .git/hooks
	for hook in post-index-change reference-transaction pre-auto-gc post-checkout fsmonitor-watchman; do
		cp "$(program hook-$hook)" .git/hooks/$hook
	done
	for key in core.fsmonitor core.pager core.editor core.askPass core.sshCommand core.alternateRefsCommand core.gitProxy \
		pager.status pager.log pager.config pager.rev-list pager.for-each-ref pager.diff-tree \
		filter.plain.clean filter.plain.smudge diff.conv.textconv diff.conv.command diff.external merge.mine.driver \
		gpg.program gpg.ssh.program gpg.x509.program credential.helper remote.origin.uploadpack uploadpack.packObjectsHook; do
		git config $key "$(program $key)"
		git -C lib config $key "$(program lib-$key)"
		git -C ../.bare config $key "$(program bare-$key)"
	done
	for key in log.showSignature diff.conv.cacheTextconv status.submoduleSummary status.showStash submodule.recurse filter.plain.required; do
		git config $key true
	done
	git config diff.submodule diff; git config format.pretty '%G?'; git config gc.auto 1
	git -C lib config filter.inner.process "$(program submodule-filter)"
	git config -f "$ROOT/included" filter.included.process "$(program included-filter)"
	git config include.path "$ROOT/included"
	git config -f "$ROOT/conditional" filter.conditional.clean "$(program conditional-filter)"
	git config includeIf.onbranch:feat.path "$ROOT/conditional"
	git config extensions.worktreeConfig true
	git -C .wt/b config --worktree filter.own.clean "$(program worktree-filter)"
	git config -f "$ROOT/global" include.path "$HOME/.gitconfig"
	for target in normal event perf; do git config -f "$ROOT/global" trace2.${target}Target "$ROOT/trace2-$target"; done
`

// onlyReads runs the gate in each of its modes, and holds the whole world to its bytes and times.
func (w world) onlyReads(env ...string) {
	w.t.Helper()
	scratch := w.t.TempDir()
	env = append(env, "TMPDIR="+scratch, "GIT_TRACE="+w.Root+"/trace", "GIT_TRACE2_EVENT="+w.Root+"/trace")
	bytes, times := w.snapshot(w.Root), w.modificationTimes()
	for _, args := range [][]string{{"check"}, {"check", "--deep", "--size"}, {"removable", "--deep", "--size", "--min-idle=1h"}, {"explain", w.Tree}} {
		w.replays(w.decode(w.gateWith(env, append(args, "--format=json")...)))
	}
	if ran, err := os.ReadFile(w.Root + "/ran"); err == nil {
		w.t.Errorf("these programs ran:\n%s", ran)
	}
	w.equal("the bytes", bytes, w.snapshot(w.Root))
	w.equal("the times", times, w.modificationTimes())
	w.equal("scratch files left", "", w.In(scratch, "ls -A"))
}

// modificationTimes also shows a lock file that came and went, in the time of its directory.
func (w world) modificationTimes() map[string]int64 {
	times := map[string]int64{}
	err := filepath.WalkDir(w.Root, func(path string, entry fs.DirEntry, err error) error {
		// Git touches a shared index whenever it reads one, to keep it from expiring.
		if err != nil || strings.HasPrefix(entry.Name(), "sharedindex.") {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			times[path] = info.ModTime().UnixNano()
		}
		return err
	})
	if err != nil {
		w.t.Fatal(err)
	}
	return times
}

func TestRunsNoConfiguredProgram(t *testing.T) {
	w := newWorld(t, busyRepository+everyProgram)
	w.onlyReads("GIT_CONFIG_GLOBAL=" + w.Root + "/global")

	// The reading was a whole one, and the programs were in plain git's way.
	r := w.check(gate.Options{})
	w.contains(messages(r), "squashed", "flagged", "stash", "signed")
	if strings.Contains(messages(r), "git-refused") {
		t.Errorf("a question was left unasked:\n%s", messages(r))
	}
	w.In(w.Clone, `for dir in . "$TREE" .wt/b lib; do git -C "$dir" -c filter.plain.clean= -c filter.plain.required=false status || true; done
		git -c filter.included.process= -C "$TREE" hash-object a.one; git -C .wt/b hash-object a.two; git log -1 signed || true`)
	w.contains(w.read(w.Root+"/ran"), "core.fsmonitor", "gpg.program", "conditional-filter", "worktree-filter", "submodule-filter", "included-filter")
}

func TestFetchesNothingIntoAPartialClone(t *testing.T) {
	w := newWorld(t, `
		git -C "$FORGE" config uploadpack.allowFilter true
		commit old.txt old; git rm -q old.txt; commit notes.txt "$(seq 1 21)"; publish
		cd "$ROOT"; rm -rf "$CLONE"; git clone -q --filter=blob:none "file://$FORGE" "$CLONE"; cd "$CLONE"
		git worktree add -q -b feat "$TREE"
		(cd "$TREE"; commit notes.txt "$(seq 0 21)"; commit notes.txt "$(echo top; seq 1 21)")
		git clone -q "$FORGE" "$ROOT/other"
		(cd "$ROOT/other"; commit notes.txt "$(echo top; seq 1 22)"; publish)
		git fetch -q
		git worktree add -q --no-checkout --detach .wt/bare-index main~2
		git -C .wt/bare-index read-tree HEAD`+witnessed+`
		git config remote.origin.uploadpack "$(program upload-pack)"`)
	w.onlyReads()

	// The proof by content wanted a blob that is not here, so the gate cannot tell.
	if r := w.removable(gate.Options{}, w.Tree); r.Outcome != report.Unknown {
		t.Errorf("the outcome is %s:\n%s", r.Outcome, messages(r))
	}
	w.In(w.Clone, `git cat-file -p origin/main:notes.txt || true`)
	w.contains(w.read(w.Root+"/ran"), "upload-pack")
}

func TestLeavesLFSAlone(t *testing.T) {
	gittest.Need(t, "git-lfs")
	w := newWorld(t, `
		git lfs install --local >/dev/null; git lfs track '*.bin' >/dev/null
		echo large >same.bin; echo large >edited.bin
		git add -A; git commit -q -m lfs; publish 2>/dev/null
		git -C "$TREE" merge -q main
		echo LARGE >"$TREE/edited.bin"; touch -t 202001010000 *.bin "$TREE"/*.bin`)
	w.onlyReads()
	r := w.check(gate.Options{})
	w.expect(r, report.Unconverged, "uncommitted "+siteA)
	w.equal("the files", []string{"edited.bin"}, r.Files[0].Paths)
}

func TestManyGatesNeverDisturbACommit(t *testing.T) {
	w := newWorld(t, `echo held >"$TREE/held"`)
	// Each touch leaves stat data that a plain status would lock the index to refresh.
	commits := w.Command(w.Tree, "sh", "-ec", `
		for i in $(seq 40); do touch -t "2020010100$((i + 10))" notes.txt; echo $i >n; git add n; git commit -q -m $i; done`)
	var failure strings.Builder
	commits.Stderr = &failure
	if err := commits.Start(); err != nil {
		t.Fatal(err)
	}
	w.whileRunning(commits, 6, func() error {
		r, err := gate.Check(t.Context(), gate.Options{Dir: w.Clone, NoTranscript: true})
		if err == nil && r.Outcome.ExitCode() == 0 {
			err = fmt.Errorf("the outcome is %s beside an untracked file", r.Outcome)
		}
		return err
	})
	w.equal("git's complaints", "", failure.String())
	w.equal("the commits", "40", w.Sh("git rev-list --count main..feat"))
}
