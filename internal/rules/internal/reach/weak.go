package reach

import (
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
)

// clearByWeakSources clears what the weak sources reach, unless a source leads to a commit that was made here.
// It returns what each cleared commit rests on.
func (j *judge) clearByWeakSources(t *inquiry.Task) map[string]string {
	weak := j.evidence.Weak(j.history.reflog.Value)
	// A source may lie beyond every tip. That matters only for a commit the reflog does not show being made.
	unexplained := j.local.Reach(j.openTips()...)
	for _, e := range j.history.reflog.Value {
		if madeBy(e) {
			delete(unexplained, e.ID)
		}
	}
	if len(weak) == 0 || len(unexplained) == 0 {
		return nil
	}
	starts := graph.Set{}
	for _, s := range weak {
		starts[s.ID] = true
	}
	reached := graph.Ask(t, j.common, j.git, "", starts, j.evidence.Commits)
	if reached == nil {
		return nil
	}
	shared := graph.Set{}
	for _, c := range reached.Listed() {
		if reached.Has(c.ID) && j.local.Has(c.ID) {
			shared[c.ID] = true
		}
	}
	tainted := reached.LeadingTo(j.history.madeHere(t, shared, j.tips, j.local))
	if !j.common.Settled() {
		return nil
	}
	cleared, seen := map[string]string{}, graph.Set{}
	for _, s := range weak {
		if !tainted[s.ID] {
			reached.Visit(s.ID, seen, func(c parse.Commit) bool {
				cleared[c.ID] = s.What
				j.local.Remove(c.ID)
				return true
			})
		}
	}
	return cleared
}
