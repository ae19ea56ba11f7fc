package rules

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/checkpoints"
	"github.com/converge-gate/converge-gate/internal/rules/internal/dirt"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/holdings"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

// list adds where the work in scope is kept, and how to save it.
func (r *reading) list(t *inquiry.Task, s *survey, result *Result, in scope) {
	s.list(t, result, selection{covers: in.covers, pushTo: r.Purpose.PushTo})
	if r.Purpose.Checkpoints {
		clone := &result.Stores[len(result.Stores)-1]
		clone.Landed = checkpoints.Find(t, s.forest, s.commits).Landed(t, s.commits)
	}
}

// A selection says what to list of one repository.
type selection struct {
	covers func(*forest.Site) bool
	// pushTo is the remote that the user named. It is the clone's, and no submodule's.
	pushTo string
	// then is how a submodule's remedy goes on.
	then string
}

// list adds the holdings and files of the sites that are covered, and of their submodules.
func (s *survey) list(t *inquiry.Task, result *Result, what selection) {
	if s.forest == nil {
		return
	}
	found := holdings.Survey{
		Forest: s.forest, Commits: s.commits, Files: map[*forest.Site]dirt.Result{}, Findings: result.Findings, PushTo: what.pushTo,
	}
	for _, site := range s.forest.Sites {
		if files, asked := s.files[site]; asked && what.covers(site) {
			found.Files[site] = files
		}
		if slices.ContainsFunc(s.submodules[site], (*survey).hasUncommitted) {
			found.Around = append(found.Around, site)
		}
	}
	lister := holdings.Ask(t, found)
	for _, site := range s.forest.Sites {
		result.Report.Files = append(result.Report.Files, found.Files[site].Files...)
		// A submodule's come first, since saving its work changes its superproject.
		for _, sub := range s.submodules[site] {
			inner := selection{covers: everything}
			if sub.hasUncommitted() {
				inner.then = lister.AfterSubmodule(site, what.then)
			}
			sub.list(t, result, inner)
		}
	}
	result.Holdings = append(result.Holdings, lister.List(what.then)...)
	result.Stores = append(result.Stores, s.store())
}

// hasUncommitted reports whether a submodule's working tree, or one inside it, has files to commit.
// An independent clone is none: the tree around it has no gitlink to move.
func (s *survey) hasUncommitted() bool {
	if s.forest == nil || s.forest.Nested {
		return false
	}
	root := s.forest.Root
	return s.files[root].Work.Files > 0 || slices.ContainsFunc(s.submodules[root], (*survey).hasUncommitted)
}

func (s *survey) store() finding.Store {
	root := s.forest.Root
	store := finding.Store{
		Site: root.Found.Site, Submodule: root.Found.Submodule, SiteDir: s.forest.SiteDir(), CommonDir: s.forest.Common,
		Elsewhere: s.commits.OnRemotes(), RefOnly: holdings.RefOnly(s.commits), Checkpointed: map[string][]string{},
	}
	for site, files := range s.files {
		if len(files.Checkpointed) > 0 {
			store.Checkpointed[site.Admin.Dir] = files.Checkpointed
		}
	}
	if root.Tree {
		store.WorkTree = root.Path
	}
	for _, m := range s.commits.Remotes {
		store.Remotes = append(store.Remotes, finding.Remote{
			Name: m.Name, URL: m.URLs[0], Fetch: m.Fetch, Narrow: m.Tracking("refs/heads/any branch") == "",
			DefaultBranch: m.Default, Distrust: m.Distrust,
		})
	}
	return store
}

// finishLists orders the holdings, and gives the report its printable copy of them and of the stores.
func (r *Result) finishLists() {
	markWaived(r.Holdings, r.Findings)
	holdings.Sort(r.Holdings)
	r.Report.Holdings = append(r.Report.Holdings, printableHoldings(r.Holdings)...)
	for _, s := range r.Stores {
		r.Report.Stores = append(r.Report.Stores, report.Store{
			Site: s.Site, Submodule: s.Submodule, CommonDir: s.CommonDir,
			Remotes: printableRemotes(s.Remotes), Elsewhere: s.Elsewhere, RefOnly: printableHoldings(s.RefOnly),
		})
	}
}

func printableHoldings(all []finding.Holding) []report.Holding {
	var shown []report.Holding
	for _, h := range all {
		shown = append(shown, h.Holding)
	}
	return shown
}

func printableRemotes(all []finding.Remote) []report.Remote {
	var shown []report.Remote
	for _, m := range all {
		shown = append(shown, report.Remote{
			Name: words.Name(m.Name), URL: words.Name(m.URL), Fetch: words.Names(m.Fetch, len(m.Fetch)),
			Narrow: m.Narrow, DefaultBranch: words.Name(m.DefaultBranch), Distrust: m.Distrust,
		})
	}
	return shown
}
