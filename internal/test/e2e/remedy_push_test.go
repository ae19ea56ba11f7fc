//go:build unix

package e2e

import (
	"slices"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/report"
)

// movedOn is a script after which someone else has pushed to feat, and nothing here knows.
const movedOn = `
	cd "$TREE"; commit a 1; publish
	git clone -q -b feat "$FORGE" "$ROOT/other"; (cd "$ROOT/other"; commit theirs 1; git push -q)
`

func TestRemediesWithAnOutdatedTrackingRef(t *testing.T) {
	testRemedies(t, []remedyCase{
		{name: "a commit", script: movedOn + `commit b WORK1`},
		{name: "a commit and files", script: movedOn + `commit b WORK1; echo WORK2 >new.py`},
		{name: "a clone of few branches", script: movedOn + `git remote set-branches origin main feat; commit b WORK1`},
	})
}

// A checkpoint has a tracking ref even where the remote's refspec covers one branch alone.
func TestARemedyStillCountsAfterAFetchInASingleBranchClone(t *testing.T) {
	w := newWorld(t, `git remote set-branches origin main; commit a 1`)
	w.applyRemedies(w.check(gate.Options{}))
	// A fetch counts as later only from the next second on.
	w.In(w.Clone, `git fetch -q; touch -t 203701010000 .git/FETCH_HEAD`)
	w.expect(w.check(gate.Options{}), report.Converged)
}

func TestPushSettingsDoNotChangeWhatARemedyPushes(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"a tag":                      `git config push.followTags true; cd "$TREE"; commit a WORK1; git tag -a -m HELD v1`,
		"only a submodule's commits": withSubmodule + `git config push.recurseSubmodules only; echo WORK1 >new.py`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, script)
			r := w.check(gate.Options{})
			// The tag has a remedy of its own, and must not go along with another's.
			r.Holdings = slices.DeleteFunc(r.Holdings, func(h report.Holding) bool { return h.Kind == report.RefHolding })
			w.applyRemedies(r)
			w.pushedAllBut(script)
		})
	}
}
