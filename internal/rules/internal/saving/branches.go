package saving

import (
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/reach"
	"github.com/converge-gate/converge-gate/probe"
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

// Branches returns the branch that each worktree is on or is rebasing, by the name of its site.
func (p *Planner) Branches() map[string]string {
	branches := map[string]string{}
	for _, site := range p.Forest.Known() {
		if branch := p.branchAt(site); branch != "" {
			branches[site.Found.Site] = branch
		}
	}
	return branches
}

// findStashedOn notes the branch of each stash entry. An entry is that branch's work, and a push of it
// takes the branch's commits along. So it too goes where the branch goes, or stays with it.
func (p *Planner) findStashedOn(t *inquiry.Task) {
	p.stashedOn = map[string]string{}
	if len(p.stashEntries()) == 0 || !p.Commits.Has("refs/stash") {
		return
	}
	for _, entry := range inquiry.Get(t, p.asked, p.Forest.Root.Git().Question(probe.Reflog, "refs/stash"), parse.Reflog).Value {
		if branch := "refs/heads/" + entry.StashedOn(); p.Commits.Has(branch) {
			p.stashedOn[entry.ID] = branch
		}
	}
}

// branchUnder returns the full name of the branch whose work a tip is, or "".
func (p *Planner) branchUnder(tip *reach.Tip) string {
	switch {
	case tip.Kind == report.BranchHolding:
		return tip.Ref
	case tip.Kind == report.StashHolding && tip.Name == finding.Autostash, tip.Kind == report.DetachedHolding && tip.ID == tip.Site.Admin.Head():
		return p.branchAt(tip.Site)
	case tip.Kind == report.StashHolding:
		return p.stashedOn[tip.ID]
	}
	return ""
}
