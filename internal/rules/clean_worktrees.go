package rules

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/journal"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/dirt"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/reach"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// claims say that somebody else is at work. Clean honours no waiver of them.
var claims = []verdict.Code{verdict.Locked, verdict.Busy, verdict.InUse}

// judgeSite judges a site by itself, whatever becomes of the others.
func (c *cleaner) judgeSite(t *inquiry.Task, w *candidate) {
	site := w.site
	findings := c.found.judgment(site).findings
	w.keep(c.whyNeverFinished(site))
	for _, f := range findings {
		w.keep(c.whyItKeeps(f))
	}
	if w.goes() {
		c.judgeWork(w)
	}
	if w.goes() {
		c.describeRemoval(t, w, findings)
	}
	if c.Purpose.Artifacts && site.Tree && c.asked.covers(site) {
		c.findArtifacts(w, findings)
	}
}

// isMere reports whether a site is a directory that git does not know and that has no files of its own.
// Clean does not remove one, and one keeps nothing.
func isMere(s *survey, site *forest.Site) bool {
	_, proved := s.judgment(site).verdict.Proof()
	return site.Admin == nil && proved
}

func (c *cleaner) whyNeverFinished(site *forest.Site) string {
	f := c.forest
	switch {
	case !c.asked.covers(site):
		return "it was not asked about"
	case site.Admin == nil:
		return "it is no worktree of this clone: " + site.About
	case !site.Askable():
		return "its registration could not be read"
	case !site.Tree && f.At(site.Path) != nil:
		return "its directory holds something that the registration is not joined to"
	case !site.Tree:
		return ""
	case paths.Within(site.Path, f.Common), paths.Within(site.Path, f.Dir):
		return "it holds the repository itself"
	case paths.Within(site.Path, c.Cwd):
		return "you are in it: run clean from another directory"
	case c.isTarget(site.Admin.Branch):
		return "it is on " + branchName(site.Admin.Branch) + ", where work lands"
	}
	return whyItCannotMove(c.found, site)
}

func branchName(ref string) string { return words.Name(strings.TrimPrefix(ref, "refs/heads/")) }

// whyItCannotMove looks for what would move along with a tree, or break, in it and in the repositories in it.
func whyItCannotMove(s *survey, site *forest.Site) string {
	if mounts := s.files[site].Inventory.Mounts; len(mounts) > 0 {
		return "something is mounted in it, at " + words.Some(mounts)
	}
	for _, sub := range s.submodules[site] {
		if sub.forest == nil {
			continue // it has a finding
		}
		if len(sub.forest.Known()) > 1 {
			return "the repository " + sub.forest.Label + " in it has worktrees of its own"
		}
		if why := whyItCannotMove(sub, sub.forest.Root); why != "" {
			return why
		}
	}
	return ""
}

// whyItKeeps returns "" for a finding whose work may go to the trash.
func (c *cleaner) whyItKeeps(f finding.Finding) string {
	precious := slices.ContainsFunc(f.All, func(item finding.Item) bool {
		return item.State != "" && dirt.Precious(c.settings.Precious, strings.TrimSuffix(item.Name, "/"))
	})
	switch {
	case f.Tag == verdict.Precious, precious:
		return "it has what --precious matches: " + f.Message
	case f.Code == verdict.Ignored, f.Code == verdict.Squashed:
		return ""
	case slices.Contains(claims, f.Code), !f.Code.Waivable(), !c.waivedByFlag(f):
		return f.Message
	}
	return ""
}

// holdOf returns what the journal says of a finding that keeps nothing.
// Ignored files need no word, since the trash shows them itself.
func holdOf(f finding.Finding) (journal.Hold, bool) {
	hold := journal.Hold{Code: string(f.Code), Message: f.Message, Waived: f.Code != verdict.Squashed}
	if h := f.Holding; h.Kind != "" && h.Kind != report.WorktreeHolding {
		// The message says as of when, which would differ between two readings of the same state.
		hold.Message = f.Summary + ", at " + words.Short(h.Commit)
	}
	return hold, f.Code != verdict.Ignored
}

// judgeWork asks whether a site that loses nothing is also done with.
func (c *cleaner) judgeWork(w *candidate) {
	site := w.site
	switch {
	case !site.Tree:
		w.Why = "its directory is gone"
	case site.Admin.Head() == "":
		w.Why = "it has no commits"
	default:
		i := slices.IndexFunc(c.found.commits.Tips, func(tip *reach.Tip) bool {
			isHead := tip.Kind == report.DetachedHolding || tip.Kind == report.BranchHolding && tip.Ref == site.Admin.Branch
			return tip.Site == site && isHead && tip.ID == site.Admin.Head()
		})
		if i < 0 {
			w.keep("its HEAD was not judged")
			return
		}
		why, finished := c.finished(c.found.commits.Tips[i])
		w.Why = why
		if !finished {
			w.keep(why)
		}
	}
	if !onlyCheckpointProves(c.found, site) {
		return
	}
	if !c.Purpose.Published {
		w.keep("it has uncommitted work that only a checkpoint proves; --published removes it")
	}
	w.Record.Holds = append(w.Record.Holds, journal.Hold{Message: "uncommitted work that only a checkpoint proved"})
}

// finished says whether a tip's work is done with, and why or why not.
// The finding of one that is unpushed must have been waived.
func (c *cleaner) finished(tip *reach.Tip) (why string, finished bool) {
	switch {
	case tip.Code == verdict.Unpushed:
		return "its unpushed commits were waived", true
	case tip.Code != "" && tip.Code != verdict.Squashed, tip.Code == "" && tip.Disposition != report.Integrated && tip.Disposition != report.Published:
		return "its commits were not shown to be elsewhere", false
	case tip.LandedOn != "":
		return "its work is on " + words.Name(tip.LandedOn), true
	case c.Purpose.Published:
		return "it is pushed", true
	}
	return "it is pushed but has not landed; --published removes it", false
}

// onlyCheckpointProves reports whether some tree of a site has uncommitted work that is no finding.
func onlyCheckpointProves(s *survey, site *forest.Site) bool {
	files := s.files[site]
	reported := files.Ledger != nil && slices.ContainsFunc(files.Reasons, func(f finding.Finding) bool { return f.Code == verdict.Uncommitted })
	if files.Work.Files > 0 && !reported {
		return true
	}
	return slices.ContainsFunc(s.submodules[site], func(sub *survey) bool { return sub.forest != nil && onlyCheckpointProves(sub, sub.forest.Root) })
}
