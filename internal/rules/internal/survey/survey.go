// Package survey puts the four questions to the worktrees of a repository, and to its submodules.
//
//  1. What is at this path? Package forest has answered that before [Ask] starts.
//  2. Do the files exist elsewhere? (package dirt)
//  3. Do the commits exist elsewhere? (package reach)
//  4. Is somebody using the worktree? (package claim)
//
// A submodule or a nested clone is a repository too, so it gets a [Result] of its own
// inside the Result of the repository around it. [Result.Judge] makes one worktree's verdict.
package survey

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/claim"
	"github.com/converge-gate/converge-gate/internal/rules/internal/dirt"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/reach"
	"github.com/converge-gate/converge-gate/internal/rules/internal/still"
	"github.com/converge-gate/converge-gate/internal/witness"
	"github.com/converge-gate/converge-gate/probe"
)

// Options are the caller's choices for each question. They apply to submodules too.
type Options struct {
	Files   dirt.Options
	Commits reach.Options
	Claims  claim.Options
	// Note is called with each remark for the report that is no finding.
	Note func(string)
}

// A Scope selects what to judge in one repository.
type Scope struct {
	Covers func(*forest.Site) bool
	// Searched are working trees that are not judged, but are searched for stray directories
	// that are. For example, removable searches the main working tree for a forgotten .worktrees/old.
	Searched []*forest.Site
	// Shared adds what all worktrees share: the refs and the stash.
	Shared bool
	// Alone is set when a single worktree is judged, so that only its own refs need to be listed.
	Alone bool
	// OwnStash, if set, selects the stash entries that count against that single worktree.
	OwnStash func(parse.ReflogEntry) bool
}

// Everything returns the scope that covers a whole repository.
func Everything() Scope {
	return Scope{Covers: func(*forest.Site) bool { return true }, Shared: true}
}

// A Result is what the four questions found in one repository: the clone, or a submodule.
type Result struct {
	Options Options
	Forest  *forest.Forest
	Files   map[*forest.Site]dirt.Result
	Commits *reach.Result
	Claims  map[*forest.Site]*claim.Result
	// Submodules are the repositories inside each site, nested clones included.
	Submodules map[*forest.Site][]*Result
	// Unopened says why a submodule could not be read. All other fields are then zero.
	Unopened []finding.Finding
}

// Ask surveys the sites of a forest that are in scope.
func Ask(t *inquiry.Task, f *forest.Forest, in Scope, options Options) *Result {
	s := &Result{Options: options, Forest: f, Files: map[*forest.Site]dirt.Result{}, Submodules: map[*forest.Site][]*Result{}}
	outside := func(site *forest.Site) bool { return !in.Covers(site) }
	known := slices.DeleteFunc(f.Known(), outside)
	trees := slices.DeleteFunc(f.Known(), func(site *forest.Site) bool { return outside(site) && !slices.Contains(in.Searched, site) })
	tips := reach.Scope{Sites: known, Shared: in.Shared, Alone: in.Alone, OwnStash: in.OwnStash}
	reach.ListRefs(t, f, tips, options.Commits)

	// Ask about the commits and the files side by side.
	watch := still.Start(t, f, known)
	t.Together(func(t *inquiry.Task) {
		s.Commits = reach.Ask(t, f, tips, options.Commits)
	}, func(t *inquiry.Task) {
		s.askTrees(t, trees, in)
	})
	statuses := map[*forest.Site]inquiry.Got[parse.Status]{}
	for _, site := range trees {
		statuses[site] = s.Files[site].Status
	}
	s.admitStrays(t, trees)
	reportMoved(t, f, known)
	s.proveByCheckpoints(t)

	// Ask who is using each site, and look again to see that nothing changed meanwhile.
	claims := options.Claims
	if f.Super != nil {
		claims = claim.Options{} // Lock files and idle time are checked for the worktree around a submodule.
	}
	t.Together(func(t *inquiry.Task) { s.Commits.Settle(t, statuses) }, f.Recheck, func(t *inquiry.Task) {
		s.Claims = claim.Ask(t, f, slices.DeleteFunc(slices.Clone(f.Sites), outside), claims)
	})
	// This must come after the second look at the refs. Suppose that work was stashed just before its status. If it
	// is still in the stash, that look sees it. If it was popped meanwhile, this one sees that the index has changed.
	watch.Finish(t, func(site *forest.Site) []probe.Answer { return s.Files[site].Answers })
	for _, note := range s.Commits.Notes {
		options.Note(note)
	}
	return s
}

// AskInner surveys the whole of a repository that lies inside this one, such as a submodule.
// If that repository cannot be opened, the reasons go into the ledger and into the result's Unopened.
func (s *Result) AskInner(t *inquiry.Task, l *inquiry.Ledger, inner forest.Clone) *Result {
	if !inner.Configure(t, l) {
		return &Result{Unopened: l.Reasons}
	}
	options := s.Options
	if options.Commits.Outer == nil {
		// A remote inside the outermost clone would be deleted along with the submodule, so it proves nothing.
		options.Commits.Outer = Directories(s.Forest.Clone, s.Forest.Sites)
	}
	return Ask(t, forest.Find(t, inner, s.Forest.Layout), Everything(), options)
}

// Directories returns a clone's git directory, its main working tree and the paths of its sites.
func Directories(clone forest.Clone, sites []*forest.Site) []string {
	dirs := []string{clone.Common, clone.Dir}
	for _, site := range sites {
		dirs = append(dirs, site.Path)
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" })
}

// The four questions, as indexes into what [Result.Ledgers] returns.
const (
	SiteQuestion = iota
	FilesQuestion
	CommitsQuestion
	ClaimsQuestion
)

// Ledgers returns what each of the four questions found at a site, or nil for a question that was not asked.
func (s *Result) Ledgers(site *forest.Site) [4]*inquiry.Ledger {
	all := [4]*inquiry.Ledger{SiteQuestion: &site.Found, FilesQuestion: s.Files[site].Ledger}
	if commits := s.Commits.Sites[site]; commits != nil {
		all[CommitsQuestion] = commits.Ledger
	}
	if claims := s.Claims[site]; claims != nil {
		all[ClaimsQuestion] = claims.Ledger
	}
	return all
}

// Findings returns the findings of the four questions at one site, without those of its submodules.
func (s *Result) Findings(site *forest.Site) []finding.Finding {
	var all []finding.Finding
	for _, l := range s.Ledgers(site) {
		if l != nil {
			all = append(all, l.Reasons...)
		}
	}
	return all
}

func (s *Result) witnesses(site *forest.Site) (elsewhere witness.Elsewhere, unclaimed witness.Unclaimed) {
	if commits := s.Commits.Sites[site]; commits != nil {
		elsewhere = commits.Elsewhere
	}
	if claims := s.Claims[site]; claims != nil {
		unclaimed = claims.Unclaimed
	}
	return elsewhere, unclaimed
}
