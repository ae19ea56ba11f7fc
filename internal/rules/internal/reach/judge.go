package reach

import (
	"cmp"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/evidence"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// A judge decides about the tips whose commits no strong evidence reaches. Such a tip is called open.
//
//  1. Weak evidence clears the commits that were not made here.
//  2. The remaining tips are at risk. The code depends on the kind of tip: unpushed for a branch, stash
//     for a stash entry, and unpushed or ref-only for a tag.
//  3. Branches, HEADs and stash entries are compared with the targets by content, which may clear them.
type judge struct {
	*repository
	ranges
	evidence   *evidence.Evidence
	authorship *authorship
	// tips has every tip, including those that are out of scope.
	tips []*Tip
	// notOnTargets has the commits of the branches and HEADs that no target reaches.
	notOnTargets *graph.Graph
	// onlyInReflogs are the commits at risk that nothing but a reflog reaches, under --deep.
	onlyInReflogs []parse.Commit
}

// run gives every tip its disposition, and a code if it is at risk.
func (j *judge) run(t *inquiry.Task) {
	var cleared map[string]string
	t.Together(func(t *inquiry.Task) {
		if len(j.openTips()) > 0 && j.readReflogsOfOpenTips(t) {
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

// readReflogsOfOpenTips reads the reflogs that show which open commits were made here, and reports whether
// they can matter.
//
// They matter only to an open tag, and to commits that weak evidence might clear. A reading of one worktree first
// looks for such evidence in the reflogs that would have it. Usually there is none, and the reflogs of all the
// other worktrees stay unread. Overlooking evidence could only keep work at risk.
func (j *judge) readReflogsOfOpenTips(t *inquiry.Task) bool {
	// A commit under a tag may have been made on any branch.
	tagged := slices.ContainsFunc(j.tips, func(tip *Tip) bool { return tip.Kind == report.RefHolding && j.isOpen(tip) })
	wanted := func(ref parse.Ref) bool { return tagged || j.local.Has(ref.ID) }
	if j.scope.Alone && !tagged {
		others := func(s *forest.Site) bool { return s != j.forest.Root && j.sites[s] == nil }
		nearby := j.authorship.askReflogs(t, slices.DeleteFunc(j.forest.Known(), others), wanted)
		if len(j.promisingWeakSources(nearby.Value)) == 0 {
			return false
		}
	}
	j.authorship.readReflog(t, wanted)
	return true
}

// openKinds has the open tips whose code depends on other tips, by kind. For example, a tag is not
// reported if an unpushed branch has the same commit.
type openKinds struct{ branches, heads, refs, reflogs []*Tip }

// sortOpenTips judges each tip that can be judged by itself, and returns the others. cleared names the
// weak evidence for each commit that it cleared.
func (j *judge) sortOpenTips(cleared map[string]string) openKinds {
	var open openKinds
	for _, tip := range j.tips {
		switch {
		case tip.Disposition != report.Undetermined:
			j.dependOn(tip, tip.ID)
		case tip.object.Type != "commit":
			tip.atRisk(verdict.RefOnly)
		case !j.local.Has(tip.ID):
			tip.markElsewhere(report.Published, cmp.Or(cleared[tip.ID], j.evidence.Describe()))
			j.dependOn(tip, tip.ID)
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

// judgeByContent clears the tips at risk whose changes exist elsewhere, although their commits do not.
func (j *judge) judgeByContent(t *inquiry.Task) {
	var tips []*Tip
	for _, tip := range j.tips {
		// A commit that an amend or a rebase replaced is never cleared by content: what was dropped may be what
		// matters.
		atRisk := tip.Code == verdict.Unpushed && j.canLand(tip) && (!tip.reflog || tip.leftBehind) || tip.Code == verdict.Stash && j.inScope(tip)
		pushed := tip.Disposition == report.Published && tip.LandedOn == "" && j.canLand(tip) && !tip.reflog && !tip.pin
		if atRisk || pushed && j.options.AllLandings {
			tips = append(tips, tip)
		}
	}
	j.compareContent(t, tips)
	j.clearPlainMerges(t, tips)
	j.judgeByPulls(t)
}

// openTips returns the commit ids of the open tips that are in scope.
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

// describeAtRisk reads the subjects of the commits that the reasons will name. A later call reads only
// those that are missing.
func (j *judge) describeAtRisk(t *inquiry.Task) {
	ids := graph.Set{}
	for _, tip := range j.tips {
		if tip.Code != "" && tip.Code != verdict.RefOnly && j.inScope(tip) {
			for _, id := range j.local.First(tip.ID, shownCommits) {
				ids[id] = true
			}
		}
	}
	j.authorship.describe(t, ids)
}
