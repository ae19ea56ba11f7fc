package saving

import (
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
)

// findRewritten finds, under --since, the files of the commits that were at risk at the earlier run and
// that no branch has any more. Their changes are not new, although no commit of today descends from them:
//
//	A---B      B was unpushed at the earlier run, and wrote plan.md
//	 \
//	  B'---C   after git commit --amend, B' writes plan.md too, so B' and C stay here
func (p *Planner) findRewritten(t *inquiry.Task) {
	earlier := graph.SetOf(p.options.Baseline.Commits(p.Forest.Root.Found.Submodule))
	if !p.options.OnlyNew || len(earlier) == 0 {
		return
	}
	current := graph.Set{}
	for _, ref := range p.Commits.Refs() {
		current[ref.ID] = true
	}
	for _, tip := range p.Commits.Tips {
		current[tip.ID] = true
	}
	// A commit that only a reflog reaches is a tip under --deep, and is the very thing that is looked for.
	for _, id := range p.Discarded() {
		delete(current, id)
	}
	gone := graph.Ask(t, p.asked, p.Forest.Root.Git(), "", earlier, current)
	if gone == nil {
		return
	}
	p.rewritten = graph.Set{}
	for _, diff := range graph.AskWrites(t, p.asked, p.Forest.Root.Git(), gone.Reach(earlier.Sorted()...).Sorted()).Value {
		for _, write := range diff.Writes {
			p.rewritten[write.Path] = true
		}
	}
}
