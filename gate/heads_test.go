package gate_test

import (
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/probe"
)

// A HEAD that is on a branch is looked up in the listing of the refs, and git is not asked about it.
func TestAHeadIsFoundInTheListingOfTheRefs(t *testing.T) {
	secondLook := func(change func(*probe.Answer)) func(probe.Question, *probe.Answer) {
		return func(q probe.Question, a *probe.Answer) {
			if q.Again && q.Op == probe.Read && strings.HasSuffix(q.Path, "/HEAD") {
				change(a)
			}
		}
	}
	runStates(t, removableTree(t), map[string]state{
		"a pushed branch": {script: `commit a 1; publish`, spoil: spoiling(probe.Objects, "", refuse)},
		"a name that is a pushed branch's, and then a no-break space": {
			script: `git checkout -q -b "feat$(printf '\302\240')"; commit a 1`, want: codes("unpushed"),
		},
		"a branch that is a symbolic ref": {
			script: `commit a 1; git symbolic-ref refs/heads/alias refs/heads/feat; git symbolic-ref HEAD refs/heads/alias`, want: codes("unpushed"),
		},
		"a HEAD that cannot be read again":     {script: `true`, spoil: secondLook(refuse), want: codes("unreadable")},
		"a HEAD that is empty when read again": {script: `true`, spoil: secondLook(silence), want: codes("unreadable")},
	})
}

func TestAProofDoesNotGrowWithTheOtherWorktrees(t *testing.T) {
	cited := func(worktrees string) int {
		w := world(t, `for i in `+worktrees+`; do git worktree add -q "$ROOT/other$i"; done`)
		r, err := gate.Removable(t.Context(), gate.Options{}, w.Tree)
		if err != nil || r.Sites[0].Proof == nil {
			t.Fatal(r.Sites, err)
		}
		return len(r.Sites[0].Proof.Probes)
	}
	if few, many := cited("1"), cited("1 2 3 4"); few != many {
		t.Errorf("the proof cites %d probes beside one other worktree, and %d beside four", few, many)
	}
}
