package rules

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
func (c *cleaner) branches() []*reach.Tip {
	tips := slices.DeleteFunc(slices.Clone(c.found.commits.Tips), func(tip *reach.Tip) bool {
		return tip.Kind != report.BranchHolding || !strings.HasPrefix(tip.Ref, branchPrefix)
	})
	slices.SortStableFunc(tips, func(a, b *reach.Tip) int { return strings.Compare(a.Ref, b.Ref) })
	return slices.CompactFunc(tips, func(a, b *reach.Tip) bool { return a.Ref == b.Ref })
}

// isTarget reports whether a local branch has the name of one on which work lands.
func (c *cleaner) isTarget(ref string) bool {
	name, isBranch := strings.CutPrefix(ref, branchPrefix)
	matches := func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) }
	landsThere := func(m *reach.Remote) bool {
		return m.Default == name || slices.Contains(c.found.commits.Targets, m.Tracking(ref))
	}
	return isBranch && (slices.ContainsFunc(c.settings.Targets, matches) || slices.ContainsFunc(c.found.commits.Remotes, landsThere))
}

func (c *cleaner) judgeBranches(t *inquiry.Task) {
	inUse, freed := map[string]bool{c.forest.Root.Admin.Branch: true}, map[string]bool{}
	for _, w := range c.candidates {
		switch {
		case w.site.Admin == nil:
		case w.goes():
			freed[w.site.Admin.Branch] = true
		default:
			inUse[w.site.Admin.Branch] = true
		}
	}
	// A branch that is checked out stays with its worktree, and needs no line of its own.
	tips := slices.DeleteFunc(c.branches(), func(tip *reach.Tip) bool {
		return inUse[tip.Ref] || !c.asksAboutAll() && !freed[tip.Ref]
	})
	needed, all := c.neededBranches(), c.whyAllBranchesStay()
	branches, stays := map[*reach.Tip]plan.Branch{}, map[*reach.Tip]string{}
	inquiry.Each(t, tips, func(t *inquiry.Task, tip *reach.Tip) {
		branches[tip], stays[tip] = c.judgeBranch(t, tip)
	})
	for _, tip := range tips {
		if why := cmp.Or(stays[tip], needed[tip.Ref], all); why != "" {
			c.plan.Stays = append(c.plan.Stays, plan.Stay{Kind: plan.BranchKind, Name: branchName(tip.Ref), Why: why})
		} else {
			c.plan.Branches = append(c.plan.Branches, branches[tip])
		}
	}
}

// judgeBranch returns how a branch would go, or why it stays.
func (c *cleaner) judgeBranch(t *inquiry.Task, tip *reach.Tip) (b plan.Branch, stays string) {
	b = plan.Branch{Name: branchName(tip.Ref), Record: journal.Branch{Ref: journal.Ref{Name: journal.Text(tip.Ref), ID: tip.ID}}}
	if c.isTarget(tip.Ref) {
		return b, "work lands on it"
	}
	for _, f := range c.found.commits.Sites[tip.Site].Reasons {
		if f.Holding != c.found.commits.HoldingID(tip) {
			continue
		}
		if why := c.whyItKeeps(f); why != "" {
			return b, why
		}
		hold, _ := holdOf(f)
		b.Record.Holds = append(b.Record.Holds, hold)
	}
	why, finished := c.finished(tip)
	switch {
	case tip.Code != "" && len(b.Record.Holds) == 0:
		return b, "its commits were not shown to be elsewhere"
	case !finished:
		return b, why
	case c.isOnRemote(tip.Ref) && c.hasNoCommitsOfItsOwn(t, tip):
		return b, "it has no commits of its own, and still exists on a remote"
	}
	b.Why, b.Trash = why, describeHolds(b.Record.Holds)
	return b, c.notIdle(c.moved[tip.Ref])
}

// isOnRemote reports whether a remote has a branch of this name, or the branch's upstream if that is no target.
func (c *cleaner) isOnRemote(ref string) bool {
	config, name, commits := c.forest.Config.Value, strings.TrimPrefix(ref, branchPrefix), c.found.commits
	return slices.ContainsFunc(commits.Remotes, func(m *reach.Remote) bool {
		upstream := m.Tracking(config.Get("branch", name, "merge"))
		follows := config.Get("branch", name, "remote") == m.Name && !slices.Contains(commits.Targets, upstream)
		return commits.Has(m.Tracking(ref)) || follows && commits.Has(upstream)
	})
}

// hasNoCommitsOfItsOwn reports whether a tip lies on a target's own line of first parents, as a
// long-lived branch such as staging does. One that a merge commit brought in does not.
func (c *cleaner) hasNoCommitsOfItsOwn(t *inquiry.Task, tip *reach.Tip) bool {
	for _, target := range c.found.commits.Refs() {
		if !slices.Contains(c.found.commits.Targets, target.Name) {
			continue
		}
		if target.ID == tip.ID {
			return true
		}
		q := c.forest.Root.Git().Question(probe.Mainline, target.ID, "^"+tip.ID)
		last := strings.Fields(strings.Join(inquiry.Get(t, c.ledger, q, parse.Lines).Value, " "))
		if len(last) > 1 && last[1] == tip.ID {
			return true
		}
		// The range is empty if the target lies behind the tip. A dead git prints nothing too.
		q.Op = probe.Count
		if len(last) == 0 && !slices.Equal(inquiry.Get(t, c.ledger, q, parse.Lines).Value, []string{"0"}) {
			return true
		}
	}
	return false
}

// neededBranches says of each branch that something else points to, what does.
func (c *cleaner) neededBranches() map[string]string {
	needed := map[string]string{}
	for _, ref := range c.found.commits.Refs() {
		if ref.Target != "" {
			needed[ref.Target] = words.Name(ref.Name) + " points to it"
		}
	}
	config := c.forest.Config.Value
	for _, name := range config.Subsections("branch") {
		if config.Get("branch", name, "remote") == "." && c.found.commits.Has(branchPrefix+name) {
			needed[config.Get("branch", name, "merge")] = "it is the upstream of " + words.Name(name)
		}
	}
	return needed
}

// whyAllBranchesStay looks for what may be at work on any branch. A paused rebase or bisect
// has a detached HEAD, and returns to its branch, or moves others, when it ends.
func (c *cleaner) whyAllBranchesStay() string {
	sites := []*forest.Site{c.forest.Root}
	for _, w := range c.candidates {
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
	for _, f := range c.found.judgment(c.forest.Root).findings {
		if f.Code == verdict.Busy {
			return f.Message
		}
	}
	return ""
}

// isFailure reports whether a finding is a failure to look, and not one in the trash, which hides nothing else.
func isFailure(f finding.Finding) bool { return !f.Code.Waivable() && f.Tag != verdict.Trash }
