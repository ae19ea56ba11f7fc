// Package holdings lists where a repository's work is kept, and how to save what is at risk.
//
// A push cannot be undone, so [Ask] first finds out what must stay here:
//
//  1. Where would each holding go? Where git push would send it (destination.go).
//  2. Which files of a working tree are likely secrets, output or too large (files.go),
//     and which are waived (waived.go)?
//  3. Which stash entries hold such files, or ignored ones (stash.go)? Which commits
//     that only a reflog has hold likely secrets (discarded.go)?
//  4. Which commits did a forced update take off a target, which has only another
//     remote, and what descends from any of these (history.go)?
//
// The answers make a [finding.Saving], which the save command follows. A remedy is the
// same in plain git (remedy.go). It only commits and pushes: it removes nothing, forces
// nothing, clears no flag, and moves no target.
package holdings

import (
	"cmp"
	"slices"
	"time"

	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/reach"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// List returns one repository's holdings. Of a submodule it lists only those
// that are not known to be safe, and a remedy that moves its HEAD goes on with then.
func (l *Lister) List(then string) []finding.Holding {
	var all []finding.Holding
	for _, s := range l.Forest.Sites {
		if h, ok := l.worktree(s, then); ok {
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
		h := holding(l.Commits.HoldingID(tip), tip.Site, words.Name(tip.Name))
		h.Disposition, h.Code, h.Message, h.Commit, h.Time = tip.Disposition, tip.Code, tip.Message, tip.ID, When(tip.Time)
		h.LandedOn = tip.LandedOn
		if isSavable(tip) {
			h.Saving = l.savingOfTip(tip)
			if why := refused(h.Saving); why != "" {
				explain(&h, why)
			} else {
				h.Remedy = l.forTip(tip)
				explain(&h, unrecorded(h.Saving.To))
			}
		} else if safe {
			h.GitDir, h.Time = "", nil // there can be thousands, and nothing is done with them
		}
		all = append(all, h)
	}
	return all
}

// AfterSubmodule returns how a submodule's remedy goes on, since it leaves the site
// around it with a change to commit. A site with changes of its own has a remedy for that already.
func (l *Lister) AfterSubmodule(s *forest.Site, then string) string {
	w := l.trees[s]
	if w == nil || w.hasSavable() || refused(l.savingOfTree(w)) != "" || w.beyondPlainGit() != "" {
		return ""
	}
	if s != l.Forest.Root {
		then = ""
	}
	return " && " + l.forTree(w) + then
}

// RefOnly returns the refs for which git keeps no record of the remote's side. They are no holdings of a report.
func RefOnly(commits *reach.Result) []finding.Holding {
	var all []finding.Holding
	for _, tip := range commits.Tips {
		if tip.Kind == report.RefHolding && tip.Code == verdict.RefOnly {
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
func (l *Lister) worktree(s *forest.Site, then string) (finding.Holding, bool) {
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
	if hasWork(found) {
		h.Saving = l.savingOfTree(l.trees[s])
	}
	if h.AtRisk() {
		l.addRemedy(&h, l.trees[s], then)
	}
	return h, h.Code != ""
}

func (l *Lister) addRemedy(h *finding.Holding, w *tree, then string) {
	if why := refused(h.Saving); why != "" {
		explain(h, why)
		return
	}
	explain(h, leftOut(w))
	switch why := w.beyondPlainGit(); {
	case !w.hasSavable():
	case why != "":
		explain(h, "there is no remedy, since "+why+": run converge-gate save")
	default:
		h.Remedy = l.forTree(w)
		if w.site == l.Forest.Root && w.site.Tree && !l.leavesBranch(w) {
			h.Remedy += then
		}
		explain(h, unrecorded(h.Saving.To))
	}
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
