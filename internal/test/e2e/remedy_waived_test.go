//go:build unix

package e2e

import (
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

func TestARemedyLeavesOutWhatIsWaived(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"a new file":             `echo HELD >login.json; echo WORK1 >new`,
		"one in a new directory": `mkdir d; echo HELD >d/login.json; echo WORK1 >d/new`,
		"an edit":                `commit login.json a; publish; echo HELD >login.json; echo WORK1 >new`,
		"a staged file":          `echo HELD >login.json; git add login.json; echo WORK1 >new`,
		"a deletion":             `commit login.json a; publish; rm login.json; echo WORK1 >new`,
		"a staged deletion":      `commit login.json a; publish; git rm -q login.json; echo WORK1 >new`,
	} {
		t.Run(name, func(t *testing.T) {
			w, o := newWorld(t, script), gate.Options{Allow: []verdict.Code{"uncommitted:login.json"}}
			const status = `git status --porcelain -uall -- '*login.json'`
			before, r := w.In(w.Clone, status), w.check(o)
			w.replays(r)
			w.applyRemedies(r)
			w.pushedAllBut(script)
			w.equal("the waived file", before, w.In(w.Clone, status))
			w.expect(w.check(o), report.Converged)
		})
	}
}

func TestARemedyLeavesOutWhatTheBaselineHad(t *testing.T) {
	w := newWorld(t, `echo HELD >older`)
	o := gate.Options{Since: w.check(gate.Options{}).Transcript}
	w.In(w.Clone, `echo WORK1 >new`)
	w.applyRemedies(w.check(o))
	w.pushedAllBut("WORK1")
	w.expect(w.check(o), report.Converged)
}

func TestABlanketWaiverLeavesTheRemedyWhole(t *testing.T) {
	w := newWorld(t, `echo a >new`)
	remedy := w.check(gate.Options{Allow: []verdict.Code{"uncommitted"}}).Holdings[0].Remedy
	if !strings.Contains(remedy, " add -A && ") {
		t.Errorf("the remedy is %q", remedy)
	}
}
