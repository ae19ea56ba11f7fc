//go:build unix

package e2e

import (
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/act/save"
	"github.com/converge-gate/converge-gate/report"
)

// otherPushes is a script in which someone else moves the branch $1 on the forge.
const otherPushes = `
	other_pushes() {
		rm -rf "$ROOT/other"
		git clone -q -b "$1" "$FORGE" "$ROOT/other"
		(cd "$ROOT/other"; commit theirs.txt theirs; publish)
	}
`

// stashBranchAndFile is a script that leaves three kinds of work at risk.
const stashBranchAndFile = `
	echo WORK1 >notes.txt; git stash -q
	git checkout -q -b wip; commit b WORK2; echo WORK3 >c.py`

func TestRemediesForCommits(t *testing.T) {
	testRemedies(t, []remedyCase{
		{name: "branch", script: `cd "$TREE"; commit a WORK1`},
		{name: "branch ahead of its upstream", script: `cd "$TREE"; commit a one; publish; commit a WORK1`},
		{name: "default branch", script: `commit a WORK1; echo WORK2 >b.py`},
		{name: "detached HEAD", script: `cd "$TREE"; git checkout -q --detach; commit a WORK1`},
		{name: "two detached HEADs with files", script: `
			git checkout -q --detach; commit a WORK1; echo WORK2 >b.py
			cd "$TREE"; git checkout -q --detach; commit a WORK3; echo WORK4 >b.py`},
		{name: "every stash entry", script: `
			echo WORK1 >notes.txt; git stash -q
			echo WORK2 >notes.txt; git add notes.txt; echo WORK3 >notes.txt; git stash -q
			cd "$TREE"; echo WORK4 >new.py; git stash -q -u`},
		{name: "autostash", options: gate.Options{Allow: codes("in-progress")}, script: `
			cd "$TREE"; commit a one; publish
			echo WORK1 >notes.txt
			GIT_SEQUENCE_EDITOR='echo break >' git rebase -q -i --autostash HEAD`},
		{name: "diverged branch", script: otherPushes + `
			cd "$TREE"; commit a one; publish; other_pushes feat; git fetch -q
			commit a WORK1; echo WORK2 >b.py`},
		{name: "amended branch", script: `cd "$TREE"; commit a one; publish; echo WORK1 >a; git commit -q -a --amend -m again`},
		{name: "files on a branch that is behind", script: otherPushes + `
			cd "$TREE"; publish; other_pushes feat; git fetch -q; echo WORK1 >b.py`},
		{name: "tag that shadows the branch", script: `git tag feat; cd "$TREE"; commit a WORK1; echo WORK2 >b.py`},
		{name: "tag made here", script: `git checkout -q --detach; commit a WORK1; git tag -a -m v1 v1; git checkout -q main`},
		{name: "branch named like a directory of the remote's", script: `
			git push -q origin main:refs/heads/feat/old; cd "$TREE"; commit a WORK1`},
		{name: "branch under one of the remote's", script: `
			git push -q origin main:refs/heads/fix; cd "$TREE"; git checkout -q -b fix/login; commit a WORK1`},
		{name: "remote has a branch named checkpoint", script: `git push -q origin main:refs/heads/checkpoint; commit a WORK1`},
		{name: "local branch named checkpoint", script: `commit a WORK1; cd "$TREE"; git checkout -q -b checkpoint; commit b WORK2`},
		{name: "per-worktree ref", script: `
			cd "$TREE"; git checkout -q --detach; commit a WORK1; git update-ref refs/worktree/keep HEAD; git checkout -q feat`},
		{name: "only in a reflog", options: gate.Options{Deep: true}, script: `
			cd "$TREE"; commit a WORK1; git reset -q --hard HEAD~; commit a WORK2; git reset -q --hard HEAD~`},
		{name: "squashed", options: gate.Options{Strict: true}, script: `
			cd "$TREE"; commit a WORK1; commit a WORK2; publish; squash_merge feat`},
		{name: "odd branch names", script: `
			branch() { git checkout -q --detach main; commit a "$2"; git update-ref "refs/heads/$1" HEAD; }
			branch "it's;\"\$(touch\${IFS}x)\"" WORK1; branch -f WORK2; branch +main WORK3; branch --mirror WORK4
			branch 'héllo/世界' WORK5; branch HEAD/x WORK6; branch tag WORK7; branch heads/main WORK8; branch FETCH_HEAD WORK9
			branch refs/heads/main WORK10; branch origin/main WORK11; branch @ WORK12
			git checkout -q main`},
	})
}

func TestRemediesForOddRemotes(t *testing.T) {
	const reclone = `reclone() { cd "$ROOT"; rm -rf "$CLONE"; git clone -q "$@" "file://$FORGE" "$CLONE"; cd "$CLONE"; }
		commit a one; commit a two; publish
	`
	testRemedies(t, []remedyCase{
		{name: "depth 1", script: reclone + `reclone --depth 1` + stashBranchAndFile},
		{name: "single branch", script: reclone + `reclone --single-branch` + stashBranchAndFile},
		{name: "single branch and the name is taken", script: reclone + `
			git push -q origin main:refs/heads/wip; git push -q -f origin main~2:refs/heads/main
			reclone --single-branch` + stashBranchAndFile},
		{name: "partial clone", script: reclone + `git -C "$FORGE" config uploadpack.allowFilter true; reclone --filter=blob:none` + stashBranchAndFile},
		{name: "only a sibling bare", script: `git remote remove origin; git clone -q --bare . ../.bare` + stashBranchAndFile},
		{name: "remote with another name", script: `git remote rename origin "up;it's"` + stashBranchAndFile},
		{name: "push.default is upstream", script: `
			git config push.default upstream; cd "$TREE"; git branch -q -u origin/main; commit a WORK1; echo WORK2 >b.py`},
		{name: "push refspec onto the default branch", script: `
			git config remote.origin.push refs/heads/feat:refs/heads/main; cd "$TREE"; commit a WORK1`},
		{name: "mirror", script: `git config remote.origin.mirror true; commit a WORK1; cd "$TREE"; commit a WORK2`},
		{name: "default branch is not main", script: `
			git push -q origin main:refs/heads/trunk; git -C "$FORGE" symbolic-ref HEAD refs/heads/trunk
			git remote set-head origin trunk; git checkout -q trunk; commit a WORK1`},
		{name: "single-branch clone of another branch", script: reclone + `
			git push -q origin main:refs/heads/side; reclone --single-branch -b side
			git checkout -q -b main; commit b WORK1`},
	})
}

func TestWithNowhereToPushTheAdviceIsToAddARemote(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"no remote":                      `git remote remove origin`,
		"only a remote inside the clone": `git clone -q --bare . .git/inner.git; git remote set-url origin "$CLONE/.git/inner.git"`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, script+stashBranchAndFile)
			output, complete := w.tryRemedies(w.check(gate.Options{}))
			w.equal("whether all was saved", false, complete)
			w.contains(output, "git remote add")

			w.In(w.Clone, `git remote add outside "file://$FORGE"`)
			w.applyRemedies(w.check(gate.Options{}))
			w.pushedAllBut(stashBranchAndFile)
			w.expect(w.check(gate.Options{}), report.Converged)
		})
	}
}

// The reflogs of the branch and of the worktree's HEAD both have the commit.
func TestACommitInTwoReflogsGetsOneCheckpoint(t *testing.T) {
	w := newWorld(t, `cd "$TREE"; commit a WORK1; git reset -q --hard HEAD~`)
	w.equal("the checkpoints that were saved", 1, w.save(0, "--deep").Count(save.Saved))
}
