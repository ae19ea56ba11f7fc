package reach

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/rules/internal/evidence"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/report"
)

// targetsFor returns the targets on which a tip can land.
func (j *judge) targetsFor(tip *Tip) []evidence.Target {
	isOwn := func(target evidence.Target) bool { return target.Only && target.Branch == tip.branch }
	if !slices.ContainsFunc(j.evidence.Targets, isOwn) {
		return j.evidence.Targets
	}
	return slices.DeleteFunc(slices.Clone(j.evidence.Targets), isOwn)
}

// canLand reports whether a tip is a line of work, as opposed to a mark on one.
func (j *judge) canLand(tip *Tip) bool {
	return tip.object.Type == "commit" && j.inScope(tip) && (tip.Kind == report.BranchHolding || tip.Kind == report.DetachedHolding)
}

// findMerged names the target that reaches each tip, and leaves in offTargets the commits that none does.
func (j *judge) findMerged(t *inquiry.Task) {
	var open, integrated []*Tip
	for _, tip := range j.tips {
		switch {
		case !j.canLand(tip):
		case tip.Disposition == report.Integrated:
			integrated = append(integrated, tip)
		case !tip.reflog || j.local.Has(tip.ID):
			open = append(open, tip)
		}
	}
	j.nameDefaults(t, integrated)
	j.offTargets = j.offDefault
	all, others := graph.Set{}, graph.Set{}
	for _, target := range j.evidence.Targets {
		all[target.ID] = true
		if j.evidence.Defaults[target.ID] == "" {
			others[target.ID] = true
		}
	}
	if len(others) == 0 {
		return
	}
	j.offTargets = graph.Ask(t, j.common, j.git, "", graph.SetOf(commitsOf(open)), all)
	if j.offTargets == nil {
		return
	}
	merged := slices.DeleteFunc(open, func(tip *Tip) bool { return j.offTargets.Has(tip.ID) })
	reaches := j.whichTargetReaches(t, merged, others)
	for _, tip := range merged {
		targets := j.targetsFor(tip)
		if i := slices.IndexFunc(targets, func(target evidence.Target) bool { return reaches(target.ID, tip.ID) }); i >= 0 {
			tip.LandedOn = targets[i].Name
		}
	}
}

// nameDefaults gives each integrated tip the first default branch that has it. A fork's may lag behind.
func (j *judge) nameDefaults(t *inquiry.Task, tips []*Tip) {
	rest := j.evidence.DefaultCommits()
	for _, target := range j.evidence.Targets {
		if !target.Default || !rest[target.ID] {
			continue
		}
		delete(rest, target.ID)
		var beyond *graph.Graph
		if len(rest) > 0 && len(tips) > 0 {
			beyond = graph.Ask(t, j.common, j.git, "", graph.SetOf(commitsOf(tips)), graph.Set{target.ID: true})
		}
		for _, tip := range tips {
			tip.LandedOn = target.Name
		}
		tips = slices.DeleteFunc(tips, func(tip *Tip) bool { return !beyond.Has(tip.ID) })
	}
}

// whichTargetReaches returns a test for tips that some of the other targets are known to reach.
// It walks those targets only if it must, since release branches can be many and long.
func (j *judge) whichTargetReaches(t *inquiry.Task, merged []*Tip, others graph.Set) func(target, tip string) bool {
	switch {
	case len(others) == 1:
		return func(target, _ string) bool { return others[target] }
	case !slices.ContainsFunc(merged, func(tip *Tip) bool { return !others[tip.ID] }):
		return func(target, tip string) bool { return target == tip }
	}
	commits := graph.Ask(t, j.common, j.git, "", others, j.evidence.DefaultCommits())
	under := map[string]graph.Set{}
	for id := range others {
		under[id] = commits.Reach(id)
	}
	return func(target, tip string) bool { return under[target][tip] }
}
