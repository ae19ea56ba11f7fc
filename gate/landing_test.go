package gate_test

import (
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
)

// edit commits a file of 20 lines with one of them replaced. squash lands the branch as it is, and lets it go on.
const editing = onMain + `edit() { commit "${3:-notes.txt}" "$(sed "$1s/.*/$2/" "${3:-notes.txt}")"; }
	squash() { publish; squash_merge feat; }; `

func TestWhatLandsOverAMovedBase(t *testing.T) {
	runStates(t, removableTree(t), map[string]state{
		"commits that each arrived": {needsMerge: true, script: editing + `edit 10 a; edit 15 b; on_main edit 3 m; squash`},
		"a draft":                   {needsMerge: true, script: editing + `edit 10 a; edit 10 b; on_main edit 3 m; squash`, want: codes("squashed")},
		"a draft, rebased":          {needsMerge: true, script: editing + `edit 10 a; edit 10 b; on_main edit 3 m; on_main git cherry-pick main..feat >/dev/null`},
		"all but the last commit":   {script: editing + `edit 10 a; on_main edit 3 m; squash; edit 15 b`, want: codes("unpushed")},
		"the same line elsewhere":   {script: editing + `edit 10 a; on_main edit 15 a`, want: codes("unpushed")},
		"changed again on main":     {needsMerge: true, script: editing + `edit 10 a; on_main edit 3 m; squash; on_main edit 10 later`},
		"a large file": {
			needsMerge: true,
			script:     editing + `on_main commit big "$(seq -f 'line number %g' 3000)"; git merge -q main; edit 2000 a big; on_main edit 2010 m big; squash`,
		},
		"a large file, less one line": {
			script: editing + `on_main commit big "$(seq -f 'line number %g' 3000)"; git merge -q main; edit 2000 a big; on_main edit 2010 m big; squash
				commit big "$(sed 5d big)"`, want: codes("unpushed"),
		},
		"a merge of main that dropped a change": {
			script: editing + `edit 10 a; commit b 1; on_main edit 10 m; git merge -q -X theirs --no-edit main >/dev/null; squash`, want: codes("squashed"),
		},
		"renamed twice on main": {
			script: editing + `edit 10 a; on_main eval 'git mv notes.txt x; git commit -q -m x; git mv x y; git commit -q -m y'; squash`,
		},
	})
}

func TestWhatABranchTookBackIsNeverLanded(t *testing.T) {
	states := map[string]state{}
	for name, script := range map[string]string{
		"a line":                           `edit 10 a; edit 15 b; squash; edit 10 10; commit d 1; squash`,
		"a line, over a moved base":        `edit 10 a; edit 15 b; on_main edit 3 m; squash; edit 10 10; commit d 1; squash`,
		"a line that main then edited":     `edit 10 a; edit 15 b; on_main edit 3 m; squash; on_main edit 10 aa; edit 10 10; commit d 1; squash`,
		"the only change to a file":        `edit 10 a; commit d 1; on_main edit 3 m; squash; edit 10 10; commit e 1; squash`,
		"before the draft landed":          `edit 10 a; edit 15 b; publish; edit 10 10; on_main edit 3 m; on_main eval 'git merge -q --squash origin/feat; git commit -q -m land' >/dev/null; git push -q origin :feat`,
		"a file that main then renamed":    `commit a "$(seq 30)"; commit d 1; squash; on_main eval 'git mv a z; git commit -q -m z'; git rm -q a; commit e 1; on_main commit e 1`,
		"a line of a file that it renamed": `edit 10 a; squash; edit 10 10; git mv notes.txt z; git commit -q -m z; on_main eval 'git mv notes.txt z; git commit -q -m z'`,
		"a mode":                           `chmod +x notes.txt; git add -u; edit 10 a; on_main edit 3 m; squash; chmod -x notes.txt; git add -u; commit d 1; squash`,
	} {
		states[name] = state{script: editing + script, want: codes("unpushed")}
	}
	runStates(t, removableTree(t), states)
}

func TestWhatItsOwnUpstreamProves(t *testing.T) {
	const amend = `git commit -q -a --amend -m better`
	runStates(t, removableTree(t), map[string]state{
		"a new message":           {script: editing + `edit 10 a; publish; ` + amend},
		"a line less":             {script: editing + `sed -i.bak 15s/.*/b/ notes.txt; rm *.bak; edit 10 a; publish; edit 15 15; git reset -q --soft HEAD~; ` + amend, want: codes("unpushed")},
		"a file less":             {script: editing + `echo x >b; git add b; edit 10 a; publish; rm b; ` + amend, want: codes("unpushed")},
		"a commit on top":         {script: editing + `edit 10 a; publish; edit 15 b`, want: codes("unpushed")},
		"a stash that was pushed": {script: editing + `echo x >>notes.txt; git stash -q; git stash apply -q; git commit -q -a -m x; publish`},
	})
}

func TestAHoldingNamesWhereItLanded(t *testing.T) {
	w := world(t, editing+`cd "$CLONE"; git push -q origin main:develop main:release/1.0 main:other
		land() { git switch -q -c "$1" main; commit "$1" 1; git push -q origin "$1:$2"; git switch -q --detach; commit "$1" 2; git push -q origin "HEAD:$2"; }
		land on-develop develop; land on-release release/1.0; land on-other other
		git switch -q -c picked main; commit p 1; git switch -q --detach origin/develop; git cherry-pick picked >/dev/null; git push -q origin HEAD:develop; git switch -q main`)
	r, _ := read(t, w, gate.Options{}, checkClone(t))
	var got []string
	for _, h := range r.Holdings {
		got = append(got, h.Name+" "+string(h.Disposition)+" "+h.LandedOn)
	}
	const want = "on-develop published origin/develop, on-other published , on-release published origin/release/1.0, picked published origin/develop, " +
		"main integrated origin/main, feat integrated origin/main"
	if strings.Join(got, ", ") != want {
		t.Errorf("%q", got)
	}
}

func TestWorkThatAForkLacksLandedUpstream(t *testing.T) {
	w := world(t, `git clone -q --bare "$FORGE" "$ROOT/up.git"; git remote add upstream "$ROOT/up.git"; commit a 1; git push -q upstream HEAD:main`)
	r, _ := read(t, w, gate.Options{}, checkClone(t))
	for _, h := range r.Holdings {
		if want := map[string]string{"main": "origin/main", "feat": "upstream/main"}[h.Name]; h.LandedOn != want {
			t.Errorf("%s landed on %q", h.Name, h.LandedOn)
		}
	}
}

func TestATargetIsWhereTheLastFetchSawIt(t *testing.T) {
	runStates(t, removableTree(t), map[string]state{
		"fetched by its URL": {
			script: `commit a 1; cd "$CLONE"; GIT_AUTHOR_NAME=Other commit a 1; git push -q "$FORGE" main; git fetch -q "file://$FORGE" main`,
			says:   `^branch feat is integrated`,
		},
	})
}

func TestTheOnlyBranchIsNoTargetForItself(t *testing.T) {
	w := world(t, `commit a 1; publish; git -C "$FORGE" symbolic-ref HEAD refs/heads/feat; git push -q origin :main`)
	r, _ := read(t, w, gate.Options{}, checkClone(t))
	for _, h := range r.Holdings {
		if want := map[string]string{"main": "origin/feat"}[h.Name]; h.LandedOn != want {
			t.Errorf("%s landed on %q", h.Name, h.LandedOn)
		}
	}
}

func TestAPlainMergeHoldsNoWork(t *testing.T) {
	const merge = `publish; git switch -q --detach; git merge -q --no-edit main >/dev/null`
	const renamed = `on_main eval 'git mv notes.txt z; git commit -q -m z'; `
	runStates(t, removableTree(t), map[string]state{
		"of one file":             {needsMerge: true, script: editing + `edit 10 a; on_main edit 3 m; ` + merge},
		"of two files":            {script: editing + `commit a 1; on_main commit m 1; ` + merge},
		"strictly":                {script: editing + `commit a 1; on_main commit m 1; ` + merge, options: gate.Options{Strict: true}, want: codes("unpushed")},
		"across a rename":         {script: editing + `edit 10 a; ` + renamed + merge},
		"on a branch":             {script: editing + `commit a 1; on_main commit m 1; publish; git merge -q --no-edit main`, want: codes("unpushed")},
		"that left one side out":  {script: editing + `commit a 1; on_main commit m 1; ` + merge + ` -s ours`, want: codes("unpushed")},
		"that added a file":       {script: editing + `commit a 1; on_main commit m 1; ` + merge + `; echo x >x; git add x; git commit -q --amend --no-edit`, want: codes("unpushed")},
		"that settled a conflict": {script: editing + `edit 10 a; on_main edit 10 m; ` + merge + ` -X ours`, want: codes("unpushed")},
		"of an unpushed commit":   {script: editing + `on_main commit m 1; git switch -q --detach; commit a 1; git merge -q --no-edit main`, want: codes("unpushed")},
	})
}
