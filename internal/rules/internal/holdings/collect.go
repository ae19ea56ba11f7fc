package holdings

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/dirt"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/survey"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// A Collection is where the work of a clone and its submodules is kept.
type Collection struct {
	Holdings []finding.Holding
	// Stores has one element for each repository. The clone's comes last.
	Stores []finding.Store
	// Files are the uncommitted files of each working tree, as a report lists them.
	Files []report.Files
}

// Collect lists the holdings of the covered sites and of their submodules, each with the way to save it.
// The findings are those of the whole reading, with the waivers applied. If pushTo names
// a remote, the clone's work goes there. A submodule's work still goes to its own remote.
func Collect(t *inquiry.Task, s *survey.Result, covers func(*forest.Site) bool, findings []finding.Finding, pushTo string) Collection {
	var c Collection
	c.add(t, s, selection{covers: covers, findings: findings, pushTo: pushTo})
	markWaived(c.Holdings, findings)
	sortByUrgency(c.Holdings)
	return c
}

// A selection says what to list of one repository.
type selection struct {
	covers   func(*forest.Site) bool
	findings []finding.Finding
	pushTo   string
	// then is the shell text that follows a submodule's remedy, to commit the new gitlink in its superproject.
	then string
}

// add adds the holdings and files of one repository, and of the submodules in it.
func (c *Collection) add(t *inquiry.Task, s *survey.Result, what selection) {
	if s.Forest == nil {
		return
	}
	found := Survey{
		Forest: s.Forest, Commits: s.Commits, Files: map[*forest.Site]dirt.Result{}, Findings: what.findings, PushTo: what.pushTo,
	}
	for _, site := range s.Forest.Sites {
		if files, asked := s.Files[site]; asked && what.covers(site) {
			found.Files[site] = files
		}
		if slices.ContainsFunc(s.Submodules[site], hasUncommitted) {
			found.Around = append(found.Around, site)
		}
	}
	lister := Ask(t, found)
	for _, site := range s.Forest.Sites {
		c.Files = append(c.Files, found.Files[site].Files...)
		// A submodule's holdings come first, since saving them changes its superproject.
		for _, sub := range s.Submodules[site] {
			inner := selection{covers: survey.Everything().Covers, findings: what.findings}
			if hasUncommitted(sub) {
				inner.then = lister.AfterSubmodule(site, what.then)
			}
			c.add(t, sub, inner)
		}
	}
	c.Holdings = append(c.Holdings, lister.List(what.then)...)
	c.Stores = append(c.Stores, storeOf(s))
}

// hasUncommitted reports whether a submodule, or one inside it, has files to commit. It is
// false for an independent clone, because a commit there changes no gitlink in the tree around it.
func hasUncommitted(s *survey.Result) bool {
	if s.Forest == nil || s.Forest.Nested {
		return false
	}
	root := s.Forest.Root
	return s.Files[root].Work.Files > 0 || slices.ContainsFunc(s.Submodules[root], hasUncommitted)
}

func storeOf(s *survey.Result) finding.Store {
	root := s.Forest.Root
	store := finding.Store{
		Site: root.Found.Site, Submodule: root.Found.Submodule, SiteDir: s.Forest.SiteDir(), CommonDir: s.Forest.Common,
		Elsewhere: s.Commits.OnRemotes(), RefOnly: RefOnly(s.Commits), Checkpointed: map[string][]string{},
	}
	for site, files := range s.Files {
		if len(files.Checkpointed) > 0 {
			store.Checkpointed[site.Admin.Dir] = files.Checkpointed
		}
	}
	if root.Tree {
		store.WorkTree = root.Path
	}
	for _, m := range s.Commits.Remotes {
		store.Remotes = append(store.Remotes, finding.Remote{
			Name: m.Name, URL: m.URLs[0], Fetch: m.Fetch, Narrow: m.Tracking("refs/heads/any branch") == "",
			DefaultBranch: m.Default, Distrust: m.Distrust,
		})
	}
	return store
}

// markWaived marks each holding whose findings are all waived. Its findings are those that name
// the holding. If none does, they are all the findings with the holding's code at its site.
func markWaived(all []finding.Holding, findings []finding.Finding) {
	type key struct {
		site, submodule string
		code            verdict.Code
		holding         finding.HoldingID
	}
	blocks := map[key]bool{}
	for _, f := range findings {
		for _, k := range []key{{f.Site, f.Submodule, f.Code, f.Holding}, {f.Site, f.Submodule, f.Code, finding.HoldingID{}}} {
			blocks[k] = blocks[k] || !f.Waived
		}
	}
	for i, h := range all {
		blocked, reported := blocks[key{h.Site, h.Submodule, h.Code, h.ID}]
		if !reported {
			blocked, reported = blocks[key{h.Site, h.Submodule, h.Code, finding.HoldingID{}}]
		}
		all[i].Waived = reported && !blocked
	}
}
