package reach

import (
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/evidence"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
)

// clearByWeakSources removes from j.local the commits that weak evidence reaches. It returns, for each of
// them, the words that name the evidence. A weak source is ignored completely if it reaches a commit that
// was made here.
//
//	  C---D      FETCH_HEAD, after "git fetch origin <id of D>"
//	 /
//	A---B        origin/main
//
// If someone else made C and D, they can only have come from a remote, and both are cleared. If C was made
// here, neither is cleared: git writes the same line to FETCH_HEAD when it already has the commit, without
// getting anything from the remote.
func (j *judge) clearByWeakSources(t *inquiry.Task) map[string]string {
	weak := j.promisingWeakSources(j.authorship.reflog.Value)
	if len(weak) == 0 {
		return nil
	}
	// A weak source may be a descendant of the tips, so it takes another walk to see what it reaches.
	starts := graph.Set{}
	for _, s := range weak {
		starts[s.ID] = true
	}
	reached := graph.Ask(t, j.common, j.git, "", starts, j.evidence.Commits)
	if reached == nil {
		return nil
	}
	candidates := graph.Set{}
	for _, c := range reached.Listed() {
		if reached.Has(c.ID) && j.local.Has(c.ID) {
			candidates[c.ID] = true
		}
	}
	reachesOwnWork := reached.LeadingTo(j.authorship.madeHere(t, candidates, j.tips, j.local))
	if !j.common.Settled() {
		return nil
	}
	cleared, seen := map[string]string{}, graph.Set{}
	for _, s := range weak {
		if !reachesOwnWork[s.ID] {
			reached.Visit(s.ID, seen, func(c parse.Commit) bool {
				cleared[c.ID] = s.What
				j.local.Remove(c.ID)
				return true
			})
		}
	}
	return cleared
}

// promisingWeakSources returns the weak sources, or none if the reflog shows that every open commit was made here.
func (j *judge) promisingWeakSources(reflog []parse.ReflogEntry) []evidence.Source {
	unexplained := j.local.Reach(j.openTips()...)
	for _, e := range reflog {
		if CreatesCommit(e) {
			delete(unexplained, e.ID)
		}
	}
	if len(unexplained) == 0 {
		return nil
	}
	return j.evidence.Weak(reflog)
}
