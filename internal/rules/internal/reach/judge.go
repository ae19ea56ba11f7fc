package reach

import (
	"cmp"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/evidence"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// A judge decides about the tips that the walk left open, in these steps:
//
//  1. Weak sources clear the commits that were not made here.
//  2. What remains is at risk, under a code that depends on the kind of tip.
//  3. Branches, HEADs and stash entries are compared with the targets by content.
type judge struct {
	*repository
	ranges
	evidence *evidence.Evidence
	history  *history
	// tips are all of them, in scope or not.
	tips []*Tip
	// offTargets has the commits of the branches and HEADs that no target reaches.
	offTargets *graph.Graph
	// onlyInReflogs are the commits at risk that nothing but a reflog reaches, under --deep.
	onlyInReflogs []parse.Commit
}

// run gives every tip its disposition, and a code if it is at risk.
func (j *judge) run(t *inquiry.Task) {
	var cleared map[string]string
	t.Together(func(t *inquiry.Task) {
		if len(j.openTips()) > 0 {
			// A commit under a tag may have been made on any branch.
			tagged := slices.ContainsFunc(j.tips, func(tip *Tip) bool { return tip.Kind == report.RefHolding && j.isOpen(tip) })
			j.history.readReflog(t, func(ref parse.Ref) bool { return tagged || j.local.Has(ref.ID) })
			cleared = j.clearByWeakSources(t)
		}
	}, j.findMerged)
	open := j.sortOpenTips(cleared)
	t.Together(func(t *inquiry.Task) { j.judgeReflogs(t, open.reflogs) }, func(t *inquiry.Task) {
		heads := j.judgeRefs(t, open.branches, open.heads, open.refs)
		unpushed := slices.DeleteFunc(slices.Concat(open.branches, heads), func(tip *Tip) bool { return !j.inScope(tip) })
		for _, tip := range unpushed {
			tip.atRisk(verdict.Unpushed)
		}
	})
	t.Together(j.judgeByContent, j.judgeAnnotatedTags, j.describeAtRisk)
	j.describeAtRisk(t)
}

// openKinds has the tips whose commits are only here and whose code depends on the other tips.
type openKinds struct{ branches, heads, refs, reflogs []*Tip }

// sortOpenTips judges the tips that need no more thought, and returns the others.
func (j *judge) sortOpenTips(cleared map[string]string) openKinds {
	var open openKinds
	for _, tip := range j.tips {
		switch {
		case tip.Disposition != report.Undetermined:
			j.restOn(tip, tip.ID)
		case tip.object.Type != "commit":
			tip.atRisk(verdict.RefOnly)
		case !j.local.Has(tip.ID):
			tip.place(report.Published, cmp.Or(cleared[tip.ID], j.evidence.Describe()))
			j.restOn(tip, tip.ID)
		case tip.pin:
			tip.atRisk(verdict.Unpushed)
		case tip.reflog:
			open.reflogs = append(open.reflogs, tip)
		case tip.Kind == report.StashHolding:
			tip.atRisk(verdict.Stash)
		case tip.Kind == report.BranchHolding:
			open.branches = append(open.branches, tip)
		case tip.Kind == report.DetachedHolding:
			open.heads = append(open.heads, tip)
		default:
			open.refs = append(open.refs, tip)
		}
	}
	return open
}

// judgeByContent looks at what the tips that are at risk hold.
func (j *judge) judgeByContent(t *inquiry.Task) {
	var tips []*Tip
	for _, tip := range j.tips {
		// An amend or a rebase may well have dropped what matters, so what they left is never cleared.
		atRisk := tip.Code == verdict.Unpushed && j.canLand(tip) && (!tip.reflog || tip.leftBehind) || tip.Code == verdict.Stash && j.inScope(tip)
		pushed := tip.Disposition == report.Published && tip.LandedOn == "" && j.canLand(tip) && !tip.reflog && !tip.pin
		if atRisk || pushed && j.options.AllLandings {
			tips = append(tips, tip)
		}
	}
	j.compareContent(t, tips)
	j.clearPlainMerges(t, tips)
}

// openTips returns the commits of the tips in scope that nothing has yet cleared.
func (j *judge) openTips() []string {
	var ids []string
	for _, tip := range j.tips {
		if j.inScope(tip) && j.isOpen(tip) {
			ids = append(ids, tip.ID)
		}
	}
	return ids
}

func (j *judge) isOpen(tip *Tip) bool {
	return tip.Disposition == report.Undetermined && j.local.Has(tip.ID)
}

// shownCommits is how many of a tip's commits its reason names.
const shownCommits = 5

func (j *judge) describeAtRisk(t *inquiry.Task) {
	ids := graph.Set{}
	for _, tip := range j.tips {
		if tip.Code != "" && tip.Code != verdict.RefOnly && j.inScope(tip) {
			for _, id := range j.local.First(tip.ID, shownCommits) {
				ids[id] = true
			}
		}
	}
	j.history.describe(t, ids)
}
