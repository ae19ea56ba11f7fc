// Package holdings lists where a repository's work is kept, and how to save what is at risk.
package holdings

import (
	"cmp"
	"slices"
	"time"

	"github.com/converge-gate/converge-gate/internal/dirt"
	"github.com/converge-gate/converge-gate/internal/forest"
	"github.com/converge-gate/converge-gate/internal/reach"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// List returns one repository's holdings. Of a submodule it lists only those
// that are not known to be safe, and its checkpoint goes on with then.
func List(f *forest.Forest, commits *reach.Result, files map[*forest.Site]dirt.Result, then string) []report.Holding {
	remedies := newRemedies(f, commits)
	var all []report.Holding
	for _, s := range f.Sites {
		if found, asked := files[s]; asked {
			for _, h := range worktree(remedies, s, found) {
				if h.Remedy != "" && s == f.Root && s.Tree {
					h.Remedy += then
				}
				all = append(all, h)
			}
		}
	}
	listed := map[string]bool{}
	for _, tip := range commits.Tips {
		safe := tip.Disposition == report.Integrated || tip.Disposition == report.Published
		if tip.Kind == report.RefHolding && tip.Code != verdict.Unpushed || tip.Kind == report.BranchHolding && listed[tip.Ref] || safe && f.Super != nil {
			continue
		}
		listed[tip.Ref] = true
		h := holding(tip.Kind, tip.Site, words.Name(tip.Name))
		h.Disposition, h.Code, h.Message, h.Commit, h.Time = tip.Disposition, tip.Code, tip.Message, tip.ID, When(tip.Time)
		if h.AtRisk() {
			h.Remedy = remedies.forTip(tip)
		} else if safe {
			h.GitDir, h.Time = "", nil // there can be thousands, and nothing is done with them
		}
		all = append(all, h)
	}
	return all
}

// AfterSubmodule returns how a submodule's checkpoint goes on, since it leaves
// the site around it with a change to commit. A site with changes of its own has
// a remedy for that already.
func AfterSubmodule(f *forest.Forest, commits *reach.Result, s *forest.Site, found dirt.Result, then string) string {
	if found.Work.Files > 0 {
		return ""
	}
	if s != f.Root {
		then = ""
	}
	return " && " + newRemedies(f, commits).forWorktree(s, found.Work) + then
}

// RefOnly returns the refs for which git keeps no record of the remote's side. They are no holdings of a report.
func RefOnly(commits *reach.Result) []report.Holding {
	var all []report.Holding
	for _, tip := range commits.Tips {
		if tip.Kind == report.RefHolding && tip.Code == verdict.RefOnly {
			h := holding(tip.Kind, tip.Site, words.Name(tip.Name))
			h.Disposition, h.Code, h.Commit = tip.Disposition, tip.Code, tip.ID
			all = append(all, h)
		}
	}
	return all
}

func holding(kind report.HoldingKind, s *forest.Site, name string) report.Holding {
	return report.Holding{Kind: kind, Name: name, Site: s.Found.Site, Submodule: s.Found.Submodule, GitDir: s.Admin.Dir}
}

func worktree(remedies remedies, s *forest.Site, found dirt.Result) []report.Holding {
	h := holding(report.WorktreeHolding, s, s.Found.Site)
	h.Commit, h.Time = s.Admin.Head(), When(s.Admin.LastActivity())
	if s.Tree {
		h.Directory = s.Path
	}
	for _, r := range found.Reasons {
		switch {
		case r.Code == verdict.Uncommitted && found.Work.Files > 0 && (h.Code != r.Code || r.Hint == ""):
			h.Disposition, h.Code, h.Message, h.Remedy = report.Uncommitted, r.Code, r.Message, remedies.forWorktree(s, found.Work)
		case r.Kind == verdict.CouldNotProve && h.Code == "":
			h.Disposition, h.Code, h.Message = report.Undetermined, r.Code, r.Message
		}
	}
	if h.Code == "" {
		return nil
	}
	return []report.Holding{h}
}

// When returns a time in Unix seconds as a report holds it: nil if there is none, or none that JSON can write.
func When(seconds int64) *time.Time {
	const year10000 = 253_402_300_800
	if seconds <= 0 || seconds >= year10000 {
		return nil
	}
	return new(time.Unix(seconds, 0).UTC())
}

// Sort puts the holdings that block first, then the doubtful, the waived and the safe.
func Sort(all []report.Holding) {
	order := []report.Disposition{report.Uncommitted, report.LocalOnly, report.Undetermined, report.Published, report.Integrated}
	rank := func(h report.Holding) int {
		if h.Waived {
			return 2*slices.Index(order, report.Undetermined) + 1
		}
		return 2 * slices.Index(order, h.Disposition)
	}
	slices.SortStableFunc(all, func(a, b report.Holding) int { return cmp.Compare(rank(a), rank(b)) })
}
