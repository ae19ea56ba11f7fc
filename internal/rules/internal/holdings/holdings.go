// Package holdings lists where a repository's work is kept: its branches, stash entries, detached
// HEADs and working trees with uncommitted files.
//
// A holding that is at risk gets a remedy, which is the save command for that holding (remedy.go).
// That takes no question to git. Only a reading for save goes on to ask what may be pushed, in package saving.
package holdings

import (
	"cmp"
	"slices"
	"time"

	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/reach"
	"github.com/converge-gate/converge-gate/internal/rules/internal/saving"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// A lister lists the holdings of one repository.
type lister struct {
	saving.Repository
	request Request
	waived  waivedHoldings
	router  *saving.Router
	// planner is nil unless the reading is for save.
	planner *saving.Planner
}

// list returns the holdings. Of a submodule it lists only those that are not known to be safe.
func (l *lister) list() []finding.Holding {
	var all []finding.Holding
	for _, s := range l.Forest.Sites {
		if h, ok := l.worktree(s); ok {
			all = append(all, h)
		}
	}
	listed := map[string]bool{}
	for _, tip := range l.Commits.Tips {
		safe := tip.Disposition == report.Integrated || tip.Disposition == report.Published
		if tip.Kind == report.RefHolding && tip.Code != verdict.Unpushed || tip.Kind == report.BranchHolding && listed[tip.Ref] || safe && l.Forest.Super != nil {
			continue
		}
		listed[tip.Ref] = true
		all = append(all, l.tip(tip, safe))
	}
	return all
}

func (l *lister) tip(tip *reach.Tip, safe bool) finding.Holding {
	h := holding(l.Commits.HoldingID(tip), tip.Site, words.Name(tip.Name))
	h.Disposition, h.Code, h.Message, h.Commit, h.Time = tip.Disposition, tip.Code, tip.Message, tip.ID, When(tip.Time)
	h.LandedOn = tip.LandedOn
	h.Waived = l.waived.has(h)
	if safe {
		h.GitDir, h.Time = "", nil // there can be thousands, and nothing is done with them
	}
	if saving.IsSavable(tip) {
		// The save command does not look for a job's tags, and the reason has the git push that is wanted.
		if !tip.TagOfJob {
			l.addRemedy(&h, tip.Ref)
		}
		if l.planner != nil {
			h.Saving = l.planner.ForTip(tip)
		}
	}
	return h
}

// names returns the site of each name that save knows. The safe holdings count too, so that
// running a remedy again, or after another that saved the same commits, is no error.
func (l *lister) names() map[string]string {
	var all []finding.Holding
	for _, s := range l.Forest.Known() {
		all = append(all, holding(l.Forest.WorktreeID(s), s, ""))
	}
	for _, tip := range slices.Concat(l.Commits.OtherReflogTips, l.Commits.Tips) {
		h := holding(l.Commits.HoldingID(tip), tip.Site, "")
		h.Commit = tip.ID
		all = append(all, h)
	}
	sites := map[string]string{}
	for _, h := range all {
		for _, name := range h.Names() {
			sites[name] = h.Site
		}
	}
	return sites
}

func isRefOnly(tip *reach.Tip) bool { return tip.Code == verdict.RefOnly }

func isTagOnLocalWork(tip *reach.Tip) bool {
	return tip.IsTag() && tip.Code == "" && tip.Disposition == report.LocalOnly
}

// refsThat picks from the refs for which git keeps no record of the remote's side. They are no holdings of a report.
func refsThat(match func(*reach.Tip) bool, commits *reach.Result) []finding.Holding {
	var all []finding.Holding
	for _, tip := range commits.Tips {
		if tip.Kind == report.RefHolding && match(tip) {
			h := holding(commits.HoldingID(tip), tip.Site, words.Name(tip.Name))
			h.Disposition, h.Code, h.Commit = tip.Disposition, tip.Code, tip.ID
			all = append(all, h)
		}
	}
	return all
}

func holding(id finding.HoldingID, s *forest.Site, name string) finding.Holding {
	shown := report.Holding{Kind: id.Kind, Name: name, Site: s.Found.Site, Submodule: s.Found.Submodule, GitDir: s.Admin.Dir}
	return finding.Holding{Holding: shown, ID: id}
}

// worktree returns the holding that a site's files are, unless they are known to be safe.
func (l *lister) worktree(s *forest.Site) (finding.Holding, bool) {
	found, asked := l.Files[s]
	if !asked {
		return finding.Holding{}, false
	}
	h := holding(l.Forest.WorktreeID(s), s, s.Found.Site)
	h.Commit, h.Time = s.Admin.Head(), When(s.Admin.LastActivity())
	if s.Tree {
		h.Directory = s.Path
	}
	for _, r := range found.Reasons {
		switch {
		case r.Holding == h.ID: // of two, the later is about the files and the earlier about the config file alone
			h.Disposition, h.Code, h.Message = report.Uncommitted, r.Code, r.Message
		case r.Kind == verdict.CouldNotProve && h.Code == "":
			h.Disposition, h.Code, h.Message = report.Undetermined, r.Code, r.Message
		}
	}
	h.Waived = l.waived.has(h)
	if h.AtRisk() {
		l.addRemedy(&h, s.Admin.Branch)
	}
	if l.planner != nil && saving.HasWork(found) {
		h.Saving = l.planner.ForTree(s)
	}
	return h, h.Code != ""
}

// When returns a time in Unix seconds as a report holds it: nil if there is none, or none that JSON can write.
func When(seconds int64) *time.Time {
	const year10000 = 253_402_300_800
	if seconds <= 0 || seconds >= year10000 {
		return nil
	}
	return new(time.Unix(seconds, 0).UTC())
}

// sortByUrgency puts the holdings that block first, then the doubtful, the waived and the safe.
func sortByUrgency(all []finding.Holding) {
	order := []report.Disposition{report.Uncommitted, report.LocalOnly, report.Undetermined, report.Published, report.Integrated}
	rank := func(h finding.Holding) int {
		if h.Waived {
			return 2*slices.Index(order, report.Undetermined) + 1
		}
		return 2 * slices.Index(order, h.Disposition)
	}
	slices.SortStableFunc(all, func(a, b finding.Holding) int { return cmp.Compare(rank(a), rank(b)) })
}
