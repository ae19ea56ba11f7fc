package cleanup

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/converge-gate/converge-gate/internal/format/journal"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/reach"
	"github.com/converge-gate/converge-gate/internal/rules/plan"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

const branchPrefix = "refs/heads/"

// branches returns one tip for each local branch, in the order of their names.
func (p *planner) branches() []*reach.Tip {
	tips := slices.DeleteFunc(slices.Clone(p.survey.Commits.Tips), func(tip *reach.Tip) bool {
		return tip.Kind != report.BranchHolding || !strings.HasPrefix(tip.Ref, branchPrefix)
	})
	slices.SortStableFunc(tips, func(a, b *reach.Tip) int { return strings.Compare(a.Ref, b.Ref) })
	return slices.CompactFunc(tips, func(a, b *reach.Tip) bool { return a.Ref == b.Ref })
}

// isTarget reports whether a local branch has the name of a branch that work is merged into, such as main.
func (p *planner) isTarget(ref string) bool {
	name, isBranch := strings.CutPrefix(ref, branchPrefix)
	matches := func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) }
	landsThere := func(m *reach.Remote) bool {
		return m.Default == name || slices.Contains(p.survey.Commits.Targets, m.Tracking(ref))
	}
	return isBranch && (slices.ContainsFunc(p.survey.Options.Commits.Targets, matches) || slices.ContainsFunc(p.survey.Commits.Remotes, landsThere))
}

// judgeBranches adds each local branch to the plan, as one to delete or as one that stays.
func (p *planner) judgeBranches(t *inquiry.Task) {
	inUse, freed := map[string]bool{p.forest.Root.Admin.Branch: true}, map[string]bool{}
	for _, w := range p.candidates {
		switch {
		case w.site.Admin == nil:
		case w.goes():
			freed[w.site.Admin.Branch] = true
		default:
			inUse[w.site.Admin.Branch] = true
		}
	}
	// A branch that is checked out stays with its worktree, and needs no line of its own.
	tips := slices.DeleteFunc(p.branches(), func(tip *reach.Tip) bool {
		return inUse[tip.Ref] || !p.WholeClone && !freed[tip.Ref]
	})
	needed, all := p.neededBranches(), p.whyAllBranchesStay()
	branches, stays := map[*reach.Tip]plan.Branch{}, map[*reach.Tip]string{}
	inquiry.Each(t, tips, func(t *inquiry.Task, tip *reach.Tip) {
		branches[tip], stays[tip] = p.judgeBranch(t, tip)
	})
	for _, tip := range tips {
		if why := cmp.Or(stays[tip], needed[tip.Ref], all); why != "" {
			p.plan.Stays = append(p.plan.Stays, plan.Stay{Kind: plan.BranchKind, Name: finding.BranchName(tip.Ref), Why: why})
		} else {
			p.plan.Branches = append(p.plan.Branches, branches[tip])
		}
	}
}

// judgeBranch returns the plan's entry for deleting a branch, and the reason why it stays, if there is one.
func (p *planner) judgeBranch(t *inquiry.Task, tip *reach.Tip) (b plan.Branch, stays string) {
	b = plan.Branch{Name: finding.BranchName(tip.Ref), Record: journal.Branch{Ref: journal.Ref{Name: journal.Text(tip.Ref), ID: tip.ID}}}
	if p.isTarget(tip.Ref) {
		return b, "work lands on it"
	}
	for _, f := range p.survey.Commits.Sites[tip.Site].Reasons {
		if f.Holding != p.survey.Commits.HoldingID(tip) {
			continue
		}
		if why := p.whyFindingBlocks(f); why != "" {
			return b, why
		}
		record, _ := journalRecord(f)
		b.Record.Holds = append(b.Record.Holds, record)
	}
	why, finished := p.finished(tip)
	switch {
	case tip.Code != "" && len(b.Record.Holds) == 0:
		return b, "its commits were not shown to be elsewhere"
	case !finished:
		return b, why
	case p.isOnRemote(tip.Ref) && p.hasNoCommitsOfItsOwn(t, tip):
		return b, "it has no commits of its own, and still exists on a remote"
	}
	b.Why, b.Trash = why, describeRecords(b.Record.Holds)
	return b, p.whyNotIdle(p.moved[tip.Ref])
}

// isOnRemote reports whether the branch still exists on a remote, under its own name or as
// its upstream. An upstream that is a target, such as origin/main, does not count.
func (p *planner) isOnRemote(ref string) bool {
	config, name, commits := p.forest.Config.Value, strings.TrimPrefix(ref, branchPrefix), p.survey.Commits
	return slices.ContainsFunc(commits.Remotes, func(m *reach.Remote) bool {
		upstream := m.Tracking(config.Get("branch", name, "merge"))
		follows := config.Get("branch", name, "remote") == m.Name && !slices.Contains(commits.Targets, upstream)
		return commits.Has(m.Tracking(ref)) || follows && commits.Has(upstream)
	})
}

// hasNoCommitsOfItsOwn reports whether a branch points into a target's line of first parents.
// A long-lived branch such as staging does, and a branch that a merge commit brought in does not:
//
//	A---B---C---M   main
//	    |\     /
//	    | D---E     login (has commits of its own)
//	    staging     (has none)
func (p *planner) hasNoCommitsOfItsOwn(t *inquiry.Task, tip *reach.Tip) bool {
	for _, target := range p.survey.Commits.Refs() {
		if !slices.Contains(p.survey.Commits.Targets, target.Name) {
			continue
		}
		if target.ID == tip.ID {
			return true
		}
		q := p.forest.Root.Git().Question(probe.Mainline, target.ID, "^"+tip.ID)
		last := strings.Fields(strings.Join(inquiry.Get(t, p.ledger, q, parse.Lines).Value, " "))
		if len(last) > 1 && last[1] == tip.ID {
			return true
		}
		// The range is empty if the target is an ancestor of the tip. But a git that was
		// killed prints nothing too, so keep the branch unless a count confirms the empty range.
		q.Op = probe.Count
		if len(last) == 0 && !slices.Equal(inquiry.Get(t, p.ledger, q, parse.Lines).Value, []string{"0"}) {
			return true
		}
	}
	return false
}

// neededBranches returns the branches that something else points to, each with the reason to keep it.
// A symbolic ref needs its target, and a local branch needs the local branch that is its upstream.
func (p *planner) neededBranches() map[string]string {
	needed := map[string]string{}
	for _, ref := range p.survey.Commits.Refs() {
		if ref.Target != "" {
			needed[ref.Target] = words.Name(ref.Name) + " points to it"
		}
	}
	config := p.forest.Config.Value
	for _, name := range config.Subsections("branch") {
		if config.Get("branch", name, "remote") == "." && p.survey.Commits.Has(branchPrefix+name) {
			needed[config.Get("branch", name, "merge")] = "it is the upstream of " + words.Name(name)
		}
	}
	return needed
}

// whyAllBranchesStay returns a reason to delete no branch at all, or "". For example, a paused
// rebase has a detached HEAD, but it returns to its branch when it ends, and may move others.
func (p *planner) whyAllBranchesStay() string {
	sites := []*forest.Site{p.forest.Root}
	for _, w := range p.candidates {
		if w.site.Admin != nil && !w.goes() {
			sites = append(sites, w.site)
		}
	}
	for _, site := range sites {
		a := site.Admin
		switch {
		case !site.Askable(), slices.ContainsFunc(site.Found.Reasons, isFailure):
			return "it is not known what " + site.Found.Site + " has checked out"
		case a.Has("rebase-merge"), a.Has("rebase-apply"), a.Has("BISECT_START"):
			return "a rebase or bisect is paused in " + site.Found.Site + ", and may need it"
		}
	}
	for _, f := range p.survey.Judge(p.forest.Root).Findings {
		if f.Code == verdict.Busy {
			return f.Message
		}
	}
	return ""
}

// isFailure reports whether a finding says that something could not be read.
// An unreadable entry of the trash does not count, since it hides nothing outside that entry.
func isFailure(f finding.Finding) bool { return !f.Code.Waivable() && f.Tag != verdict.Trash }
