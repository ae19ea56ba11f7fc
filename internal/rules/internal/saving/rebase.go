package saving

import (
	"strings"

	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/reach"
	"github.com/converge-gate/converge-gate/report"
)

// findPausedRebases notes the branch of each worktree that is in the middle of a rebase. HEAD is
// detached there, but the work is still the branch's: it goes where the branch goes, or stays with it.
func (p *Planner) findPausedRebases(t *inquiry.Task) {
	p.rebasing = map[*forest.Site]string{}
	inquiry.Each(t, p.Forest.Known(), func(t *inquiry.Task, site *forest.Site) {
		for _, dir := range []string{"rebase-merge", "rebase-apply"} {
			if !site.Admin.Has(dir) {
				continue
			}
			name := strings.TrimSpace(p.asked.Read(t, site.Admin.Dir+"/"+dir+"/head-name").Value.Text)
			if strings.HasPrefix(name, "refs/heads/") {
				p.rebasing[site] = name
			}
		}
	})
}

// branchAt returns the full name of the branch that a worktree is on or is rebasing, or "".
func (p *Planner) branchAt(site *forest.Site) string {
	if site.Admin.Branch != "" {
		return site.Admin.Branch
	}
	return p.rebasing[site]
}

// branchUnder returns the full name of the branch whose work a tip is, or "".
func (p *Planner) branchUnder(tip *reach.Tip) string {
	if tip.Kind == report.DetachedHolding && tip.ID == tip.Site.Admin.Head() {
		return p.branchAt(tip.Site)
	}
	return BranchOf(tip)
}
