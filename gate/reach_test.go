package gate_test

import (
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/probe"
)

func TestTheEdgesOfElsewhere(t *testing.T) {
	const prefetched = `id=` + theirs + `; git update-ref refs/prefetch/remotes/origin/topic $id; git checkout -q --detach $id`
	runStates(t, removableTree(t), map[string]state{
		"a bare inside the clone": {
			script: `commit a 1; git clone -q --bare --no-local "$CLONE" "$CLONE/.git/backup"`, options: gate.Options{Bare: "$ROOT/repos/ws/.git/backup"}, want: codes("unpushed"),
		},
		"a bare that is the clone": {script: `commit a 1`, options: gate.Options{Bare: "$ROOT/repos/ws/.git"}, want: codes("unpushed")},
		"a bare that is missing":   {script: `commit a 1; publish`, options: gate.Options{Bare: "$ROOT/nowhere"}},
		"an annotated tag in a bare": {
			script: `commit a 1; commit a 2; git tag -a -m v1 v1; git reset -q --hard HEAD~; git init -q --bare "$ROOT/repos/.bare"; git push -q "$ROOT/repos/.bare" v1`,
		},
		"a prefetched commit":              {script: prefetched},
		"a prefetch of a commit made here": {script: `commit a 1; git update-ref refs/prefetch/remotes/origin/feat HEAD`, want: codes("unpushed")},
		"a namespace shared with the clone itself": {
			script: `commit a 1; git remote add self "$CLONE"; git config remote.self.fetch '+refs/heads/*:refs/remotes/origin/self/*'; git fetch -q self`,
			want:   codes("unpushed"),
		},
		"a mirror's refspec": {script: `commit a 1; git config --add remote.origin.fetch '+refs/*:refs/*'`, want: codes("unpushed")},
		"a remote at the container's path of the clone": {
			script: `commit a 1; git remote add host /container/ws; git update-ref refs/remotes/host/feat HEAD; containerize "$TREE"`, want: codes("unpushed"),
		},
		"a remote that borrows from the clone": {
			script: `commit a 1; git clone -q --shared "$CLONE" "$ROOT/shared"; git remote add shared "$ROOT/shared"; git -C "$ROOT/shared" branch -q feat origin/feat; git fetch -q shared`,
			want:   codes("unpushed"),
		},
		"behind a pushed branch with no local twin": {script: `commit a 1; commit a 2; git push -q origin HEAD:other; git reset -q --hard HEAD~`},
		"behind a pushed branch with one":           {script: `git switch -q -c next; commit a 1; git branch -f feat; commit a 2; publish; git switch -q feat`},
	})
}

func TestTheEdgesOfTheProofByContent(t *testing.T) {
	// An older branch of other work makes the gate read the default branch from before the merge base.
	const older = onMain + `git -C "$CLONE" branch old; git worktree add -q .wt/old old; (cd .wt/old; commit o 1; publish; squash_merge old); `
	runStates(t, removableTree(t), map[string]state{
		"a version from before the merge base": {
			script: older + `on_main commit a 1; on_main commit a 2; git merge -q main; on_main commit m 1; commit a 1`, want: codes("unpushed"),
		},
		"main merged in the middle": {script: onMain + `commit a 1; on_main commit m 1; git merge -q --no-edit main; commit b 2; publish; squash_merge feat`},
		"a merge that drops main's file": {
			script: onMain + `commit a 1; on_main commit m 1; git merge -q --no-edit -s ours main; commit b 2; on_main commit a 1; on_main commit b 2`,
			want:   codes("unpushed"),
		},
		"a merge that writes": {
			script: onMain + `commit a 1; publish; squash_merge feat; git merge -q --no-commit main 2>/dev/null; echo x >extra; git add extra; git commit -q -m merge`,
			want:   codes("unpushed"),
		},
		"a draft in the first of two files": {script: `commit a draft; commit a 1; commit b 2; publish; squash_merge feat`, want: codes("squashed")},
		"the first of two files undone": {
			script: `commit a 1; commit b 2; publish; squash_merge feat; git rm -q a; git commit -q -m undo`, want: codes("unpushed"),
		},
		"back to an earlier version that landed": {
			script: onMain + `commit a 1; commit a 2; commit a 1; on_main commit a 1; on_main commit a 2`, want: codes("unpushed"),
		},
		"a scratch file that never landed": {script: `commit a 1; commit tmp 1; git rm -q tmp; git commit -q -m tidy; publish; squash_merge feat`, want: codes("squashed")},
		"landed upstream of a fork": {
			script: `git clone -q --bare "$FORGE" "$ROOT/up.git"; git remote add upstream "$ROOT/up.git"; commit a 1
				git push -q upstream "$(git commit-tree -p main -m landed 'HEAD^{tree}'):refs/heads/main"`,
		},
		"more paths than a pathspec takes": {
			script: `for i in 1 2 3 4 5 6 7 8 9; do mkdir -p d/$i; echo $i >d/$i/f; done; git add d; git commit -q -m many; publish; squash_merge feat`,
		},
	})
}

// Main edits the first line of the file, so that no version lands exactly and only a three-way comparison can tell.
func TestWorkThatLandedBesideAnotherEdit(t *testing.T) {
	const beside = `edit() { sed "s/^$1\$/$2/" notes.txt >tmp; mv tmp notes.txt; git commit -q -a -m edit; }
		(cd "$CLONE"; edit 1 main); `
	const land = `; publish; squash_merge feat; `
	runStates(t, removableTree(t), map[string]state{
		"two edits":              {needsMerge: true, script: beside + `edit 10 A; edit 18 B` + land},
		"one of them taken back": {script: beside + `edit 10 A; edit 18 B` + land + `edit B 18`, want: codes("unpushed")},
		"all of one file taken back": {
			script: beside + `commit a 1; edit 18 B` + land + `edit B 18`, want: codes("unpushed"),
		},
		"one taken back before it landed":        {needsMerge: true, script: beside + `commit a 1; edit 18 B; edit B 18` + land, want: codes("squashed")},
		"a mode":                                 {script: beside + `chmod +x notes.txt; git commit -q -a -m mode` + land},
		"a draft of a line that main edited too": {needsMerge: true, script: beside + `edit 1 draft; edit draft 1; edit 18 B` + land, want: codes("squashed")},
		"every version, but the tip's not last": {
			needsMerge: true,
			script: beside + `edit 18 A; edit A B; cd "$CLONE"; git checkout -q feat -- notes.txt; git commit -q -m tip; edit B A
				git checkout -q feat -- notes.txt; edit 1 again; publish`,
		},
		"a mode that came later": {script: beside + `edit 18 B` + land + `chmod +x notes.txt; git commit -q -a -m mode`, want: codes("unpushed")},
	})
}

func TestWhatCountsAsMadeHere(t *testing.T) {
	// by EMAIL makes a commit that no reflog shows, later than the oldest entry.
	const by = `by() { GIT_COMMITTER_EMAIL=$1 GIT_COMMITTER_DATE='4000000000 +0000' git commit-tree -p HEAD -m x 'HEAD^{tree}'; }; `
	const mine, theirs = `$(by test@example.invalid)`, `$(by other@example.invalid)`
	runStates(t, checkClone(t), map[string]state{
		"my commit under a tag":        {script: by + `git tag v1 ` + mine, want: codes("unpushed")},
		"another's commit under a tag": {script: by + `git tag v1 ` + theirs},
		"another's, fast-forwarded to": {script: by + `git tag v1 ` + theirs + `; git checkout -q --detach; git cherry-pick --ff v1; git checkout -q feat`},
		"a HEAD that the tag misses":   {script: by + `git tag v1 ` + theirs + `; git checkout -q --detach $(by third@example.invalid)`, want: codes("unpushed")},
		"a pull request from a stranger's directory": {
			script: by + `git clone -q --bare "$FORGE" "$ROOT/x.git"; git push -q "$ROOT/x.git" ` + theirs + `:refs/pull/1/head; git fetch -q "$ROOT/x.git" pull/1/head:pr`,
			want:   codes("unpushed"),
		},
		"a fetch by id of another's commit on top of mine": {
			script: by + `git checkout -q --detach; commit a 1; id=` + theirs + `; git checkout -q $id; git fetch -q origin $id`, want: codes("unpushed"),
		},
		"a stash with no reflog":         {script: `echo x >notes.txt; git update-ref refs/stash $(git stash create); git checkout -q .`, want: codes("stash")},
		"a push rewritten to the clone":  {script: `commit a 1; git update-ref refs/remotes/origin/feat HEAD; git config "url.$CLONE.pushInsteadOf" "file://$FORGE"`, want: codes("unpushed")},
		"a refspec that writes branches": {script: `commit a 1; git config --add remote.origin.fetch '+refs/heads/*:refs/heads/*'`, want: codes("unpushed")},
		"a submodule's remote in the superproject": {
			script: withLibrary + `; git clone -q --bare "$ROOT/lib.git" "$CLONE/.git/lib.git"; cd sub; git remote add near "$CLONE/.git/lib.git"
				git switch -q -c wip; commit a 1; git push -q near wip; git switch -q main`,
			want: codes("unpushed"),
		},
	})
}

// The reading of one worktree leaves the reflogs of the others unread, unless weak evidence might clear a commit.
func TestOneWorktreeSeesWhatAnotherMade(t *testing.T) {
	const other = `git worktree add -q --detach "$ROOT/other"; export GIT_COMMITTER_EMAIL=other@example.invalid; `
	const takeAndFetch = `; git reset -q --hard $id; git fetch -q origin $id`
	runStates(t, oneWorktree(t), map[string]state{
		"a commit that another worktree made": {
			script: other + `id=$(cd "$ROOT/other"; commit a 1; git rev-parse HEAD)` + takeAndFetch, want: codes("unpushed"),
		},
		"a commit that no worktree made": {script: other + `id=$(git commit-tree -p HEAD -m x 'HEAD^{tree}')` + takeAndFetch},
		"its own commit": {
			script: other + `commit a 1`, want: codes("unpushed"),
			spoil: func(q probe.Question, a *probe.Answer) {
				if q.Op == probe.Reflog && strings.Contains(q.Input, "worktrees/other/") {
					refuse(a)
				}
			},
		},
	})
}

func TestAWorktreeOnABranchIsJudgedWithoutTheTags(t *testing.T) {
	const tag = `git tag -a -m release v1 $(GIT_COMMITTER_EMAIL=other@example.invalid git commit-tree -p HEAD -m x 'HEAD^{tree}')`
	noPeeling := func(q probe.Question, a *probe.Answer) {
		if q.Op == probe.Objects && !strings.Contains(q.Input, "HEAD") {
			refuse(a)
		}
	}
	runStates(t, removableTree(t), map[string]state{
		"on a branch": {script: tag, spoil: noPeeling},
		"detached":    {script: tag + `; git checkout -q --detach`, spoil: noPeeling, want: codes("git-refused")},
	})
}

// The reading of one worktree gets only a part of each FETCH_HEAD.
func TestOneWorktreeSeesWhatAnotherFetched(t *testing.T) {
	const pushed = `for name in a b z; do git push -q origin HEAD:refs/heads/$name; done; commit a 1; git push -q origin feat
		find "$CLONE/.git/refs" -type f -exec touch -t 202001010000 {} +; `
	const fetch = `; git -C "$CLONE" fetch -q`
	runStates(t, oneWorktree(t), map[string]state{
		"its branch is still there": {
			script: pushed + `true` + fetch,
			spoil: func(q probe.Question, a *probe.Answer) {
				if q.Op == probe.Read && strings.Contains(a.Stdout, "branch 'z'") {
					refuse(a)
				}
			},
		},
		"its branch was deleted": {script: pushed + `git -C "$FORGE" branch -q -D feat` + fetch, want: codes("unpushed")},
		"its branch was renamed": {script: pushed + `git -C "$FORGE" branch -q -m feat renamed` + fetch},
	})
}
