// Package reach answers the third question: do the commits exist elsewhere?
//
// It is asked of commits, never of branch names, and once for a repository: the
// number of git processes does not grow with its refs or its worktrees. [Ask] does
// the first five steps, and [Result.Settle] the last two:
//
//  1. Read the refs, the remotes and the sibling bare (repository.go, package remotes).
//  2. List the tips: all that reaches commits, such as HEADs, refs and the stash (tips.go).
//  3. Gather what is known to be elsewhere (package evidence).
//  4. Walk history to find the commits that no strong evidence reaches (walk.go).
//  5. Judge the tips that have such commits (judge.go). Weak evidence clears those
//     that were not made here (weak.go, history.go). Some hold no work (nowork.go),
//     and the rest may have landed under other ids (content.go, package landed).
//  6. Once the working trees are read, look at the refs and HEADs again (secondlook.go).
//  7. Give each site its reasons, or its witness (settle.go).
package reach

import (
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/evidence"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/remotes"
)

// Options are the caller's choices.
type Options struct {
	// Bare replaces the sibling bare.
	Bare string
	// EventCommit is the commit that the CI system says it fetched.
	EventCommit string
	// Deep counts every commit that only a reflog reaches. LeftBehind counts
	// those that a detached HEAD left behind, which go with their worktree.
	Deep, LeftBehind bool
	Live             bool
	// Exhaustive makes the search for a landing try everything.
	Exhaustive bool
	// AllLandings looks for a landing of the branches that are pushed, too.
	AllLandings bool
	// Targets are globs for more branches on which work lands.
	Targets []string
	Git     parse.GitVersion
	// Wipe is a directory that would go with all that is in it, or empty.
	Wipe string
	// ByContent allows the proof by content.
	ByContent bool
	// Outer are the directories that would go together with a submodule.
	Outer []string
}

// A Scope says which tips are asked about.
type Scope struct {
	// Sites have their own tips asked about.
	Sites []*forest.Site
	// Shared adds the refs and the stash, which count once, for the clone.
	Shared bool
	// Alone says that nothing but the one site's own work is of interest.
	Alone bool
	// OwnStash picks the stash entries that count for the one site, where the rest of the stash does not. It may be nil.
	OwnStash func(parse.ReflogEntry) bool
}

// A Remote is a configured remote.
type Remote = remotes.Remote

// Ask judges the tips in scope. Their reasons and witnesses come with [Result.Settle].
func Ask(t *inquiry.Task, f *forest.Forest, scope Scope, options Options) *Result {
	if lean := leanPatterns(f, scope, options); lean != nil {
		if r := ask(t, f, scope, options, lean); r.suffices(t) {
			return r
		}
	}
	return ask(t, f, scope, options, nil)
}

func ask(t *inquiry.Task, f *forest.Forest, scope Scope, options Options, lean []string) *Result {
	repo := newRepository(f, scope, options)
	repo.lean = lean
	r := &Result{Sites: repo.sites, repo: repo, evidence: &evidence.Evidence{}, history: newHistory(repo)}
	repo.common.Adopt(f.Heads)
	if !f.Root.Askable() {
		repo.common.Adopt(&f.Root.Found)
		return r
	}
	repo.read(t)
	tips := findTips(t, repo)
	if repo.refs.usable {
		r.evidence = evidence.Gather(t, repo.forEvidence(tagObjects(tips)))
		peelTags(tips, r.evidence)
		tips = append(tips, reflogTips(t, repo, r.history)...)
		r.ranges = walk(t, repo, r.evidence, tips)
	}
	if r.ranges.local != nil {
		r.judge = &judge{repository: repo, ranges: r.ranges, evidence: r.evidence, history: r.history, tips: tips}
		r.judge.run(t)
		r.judge.checkLFS(t)
	}
	for _, tip := range tips {
		switch {
		case !repo.inScope(tip), tip.reflog && tip.Code == "":
		case tip.pin:
			r.Pins = append(r.Pins, tip)
		default:
			r.Tips = append(r.Tips, tip)
		}
	}
	for _, target := range r.evidence.Targets {
		if !target.Only {
			r.Targets = append(r.Targets, target.Ref)
		}
	}
	r.Remotes = repo.remotes
	r.Bare = repo.bare.Report
	r.LastFetch = r.evidence.LastFetch
	r.Notes = repo.notes
	return r
}
