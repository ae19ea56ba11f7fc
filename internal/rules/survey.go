package rules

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
	"github.com/converge-gate/converge-gate/report"
)

// A survey is the four questions, asked of one repository: the clone, or a submodule.
type survey struct {
	forest     *forest.Forest
	files      map[*forest.Site]dirt.Result
	commits    *reach.Result
	claims     map[*forest.Site]*claim.Result
	submodules map[*forest.Site][]*survey
	// unopened says why a submodule could not be read. The rest is then empty.
	unopened []finding.Finding
}

func (r *reading) survey(t *inquiry.Task, f *forest.Forest, in scope, outer []string) *survey {
	s := &survey{forest: f, files: map[*forest.Site]dirt.Result{}, submodules: map[*forest.Site][]*survey{}}
	outside := func(site *forest.Site) bool { return !in.covers(site) }
	known := slices.DeleteFunc(f.Known(), outside)
	trees := slices.DeleteFunc(f.Known(), func(site *forest.Site) bool { return outside(site) && !slices.Contains(in.searched, site) })
	tips, choices := reach.Scope{Sites: known, Shared: in.shared}, r.commitOptions(t, outer)
	if f.Super == nil {
		tips.Alone, tips.OwnStash = r.Command == report.WorktreeCommand, r.ownStash()
	}
	reach.ListRefs(t, f, tips, choices)
	watch := still.Start(t, f, known)
	t.Together(func(t *inquiry.Task) {
		s.commits = reach.Ask(t, f, tips, choices)
	}, func(t *inquiry.Task) {
		r.askTrees(t, s, trees, in, outer)
	})

	statuses := map[*forest.Site]inquiry.Got[parse.Status]{}
	for _, site := range trees {
		statuses[site] = s.files[site].Status
	}
	r.admitStrays(t, s, trees, in, outer)
	r.proveByCheckpoints(t, s)
	options := claim.Options{LockFiles: r.LockFiles, MinIdle: r.MinIdle}
	if f.Super != nil {
		options = claim.Options{} // they are asked of the site around it
	}
	t.Together(func(t *inquiry.Task) { s.commits.Settle(t, statuses) }, f.Recheck, func(t *inquiry.Task) {
		s.claims = claim.Ask(t, f, slices.DeleteFunc(slices.Clone(f.Sites), outside), options)
	})
	watch.Finish(t, func(site *forest.Site) []probe.Answer { return s.files[site].Answers })
	r.notes = append(r.notes, s.commits.Notes...)
	return s
}

// listOwnRefs asks for one worktree's refs while the HEADs are still being resolved. The survey then finds them answered.
func (r *reading) listOwnRefs(t *inquiry.Task, f *forest.Forest) {
	if here := f.Here(); here.Askable() {
		reach.ListRefs(t, f, reach.Scope{Sites: []*forest.Site{here}, Alone: true}, r.commitOptions(t, nil))
	}
}

func (r *reading) commitOptions(t *inquiry.Task, outer []string) reach.Options {
	// This was answered when the repository was opened.
	git := inquiry.Get(t, &inquiry.Ledger{Site: r.everywhere.Site}, probe.Question{Op: probe.Version}, parse.Version).Value
	return reach.Options{
		Bare: r.settings.Bare, Targets: r.settings.Targets, EventCommit: r.EventCommit, Git: git,
		Outer: outer, Wipe: r.Purpose.Wipe, Live: r.Live, ByContent: !r.Strict, Exhaustive: r.Deep,
		// Clean moves a reflog to the trash, so what an amend or a reset left there keeps no site.
		Deep: r.Deep && !r.Purpose.Clean, LeftBehind: r.Command == report.RemovableCommand, AllLandings: r.Purpose.Clean,
	}
}

// ledgers returns what each of the four questions found at a site, or nil where one was not asked.
func (s *survey) ledgers(site *forest.Site) [4]*inquiry.Ledger {
	all := [4]*inquiry.Ledger{&site.Found, s.files[site].Ledger}
	if commits := s.commits.Sites[site]; commits != nil {
		all[2] = commits.Ledger
	}
	if claims := s.claims[site]; claims != nil {
		all[3] = claims.Ledger
	}
	return all
}

func (s *survey) witnesses(site *forest.Site) (elsewhere witness.Elsewhere, unclaimed witness.Unclaimed) {
	if commits := s.commits.Sites[site]; commits != nil {
		elsewhere = commits.Elsewhere
	}
	if claims := s.claims[site]; claims != nil {
		unclaimed = claims.Unclaimed
	}
	return elsewhere, unclaimed
}
