// Package reach answers the third of the gate's four questions: do the commits exist elsewhere?
//
// A tip is anything that keeps commits alive: a branch, a detached HEAD, a tag, a stash entry. A commit
// exists elsewhere if evidence of a remote, such as a remote-tracking ref, reaches it.
//
//	        E      login
//	       /
//	  C---D        origin/login, and the branch review
//	 /
//	A---B          origin/main, and the branch main
//
// Here main is integrated, because a default branch reaches its commit. The branch review is published,
// because another branch of the remote does. Only login has a commit at risk, which is E. Names play no
// part in this: review is safe although the remote has no branch of that name.
//
// All tips of a repository are judged together, so the number of git processes does not grow with the
// number of refs or worktrees. [Ask] does the first five steps, and [Result.Settle] the last two:
//
//  1. Read the refs, the remotes and the sibling bare repository (repository.go, package remotes).
//  2. List the tips (tips.go, reflogs.go).
//  3. Gather the evidence of what the remotes have (package evidence).
//  4. Walk the history to find the commits that no strong evidence reaches (walk.go).
//  5. Judge the tips that have such commits (judge.go). Weak evidence clears commits that were not made
//     here (weak.go, authorship.go). Some commits contain no work (nowork.go), and others have landed
//     under other ids (content.go, stacks.go, package landed).
//  6. After the working trees were read, check that the refs and HEADs have not moved (secondlook.go).
//  7. Give each worktree its reasons, or the witness that its commits exist elsewhere (settle.go).
package reach

import (
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/evidence"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/remotes"
)

// Options are the settings of one reading that affect this question.
type Options struct {
	// Bare is the path of a bare repository to use instead of ../.bare, or empty.
	Bare string
	// EventCommit is the commit that the CI system says it fetched.
	EventCommit string
	// EventRef is the ref that triggered the CI job, such as refs/tags/v1.
	EventRef string
	// Deep also counts every commit that only a reflog reaches. LeftBehind counts only those of them that were
	// made on a detached HEAD and left behind by a checkout, since they are lost with their worktree.
	Deep, LeftBehind bool
	// Live allows asking the remotes over the network.
	Live bool
	// LiveIfNeeded is for a CI job. It asks the remotes if the records leave a doubt (confirm.go), and puts at
	// risk the tags that they lack (tags.go). With Live, they are asked in any case.
	LiveIfNeeded bool
	// NeedsRecords is for save. What a remote lists under Live then makes work safe only if a reading without
	// Live would pass that work too (unrecorded.go).
	NeedsRecords bool
	// Exhaustive lifts the limits of the search for landings.
	Exhaustive bool
	// AllLandings also looks for the landings of branches that are pushed, and so are safe anyway.
	AllLandings bool
	// PullHeads are the commits of the pull requests that clean has just fetched (pulls.go).
	PullHeads []string
	// Targets are globs for more branches on which work lands.
	Targets []string
	// Git is the version of the installed git.
	Git parse.GitVersion
	// Wipe is a directory that is about to be deleted with everything in it, or empty. A remote inside it
	// proves nothing.
	Wipe string
	// ByContent lets commits pass that exist only here, if their changes exist elsewhere. --strict turns it
	// off.
	ByContent bool
	// Outer is set for a submodule. It has the directories around the submodule that would be deleted with it.
	Outer []string

	// confirm is set once LiveIfNeeded has found that the remotes must be asked.
	confirm bool
}

// A Scope says which tips are judged.
type Scope struct {
	// Sites are the worktrees whose own tips are judged: HEAD, per-worktree refs and autostashes.
	Sites []*forest.Site
	// Shared adds the tips that all worktrees share: the other refs and the stash. They count for the clone.
	Shared bool
	// Alone is set if the caller cares about only one worktree, so that fewer refs need to be listed.
	Alone bool
	// OwnStash picks the stash entries that count for that one worktree when Shared is not set. It may be nil.
	OwnStash func(parse.ReflogEntry) bool
}

// A Remote is a configured remote.
type Remote = remotes.Remote

// Ask judges the tips in scope. Call [Result.Settle] afterwards to get the reasons and the witnesses.
func Ask(t *inquiry.Task, f *forest.Forest, scope Scope, options Options) *Result {
	if refPatterns := PatternsForOneWorktree(f, scope, options); refPatterns != nil {
		if r := ask(t, f, scope, options, refPatterns); r.sameAsWithAllRefs(t) {
			return r
		}
	}
	return askAndConfirm(t, f, scope, options)
}

// ask runs steps 1 to 5 on the refs that match the patterns, or on all refs if there are no patterns.
func ask(t *inquiry.Task, f *forest.Forest, scope Scope, options Options, refPatterns []string) *Result {
	repo := newRepository(f, scope, options)
	repo.refPatterns = refPatterns
	r := &Result{Sites: repo.sites, repo: repo, evidence: &evidence.Evidence{}, authorship: newAuthorship(repo)}
	repo.common.Adopt(f.Heads)
	if !f.Root.Askable() {
		repo.common.Adopt(&f.Root.Found)
		return r
	}
	repo.read(t)
	tips := findTips(t, repo)
	if repo.refs.usable {
		tips = repo.withoutNeedlessTags(append(tips, reflogTips(t, repo, r.authorship)...))
		r.evidence = evidence.Gather(t, repo.forEvidence(tagObjects(tips)))
		peelTags(tips, r.evidence)
		r.ranges = walk(t, repo, r.evidence, tips)
	}
	if r.ranges.local != nil {
		r.judge = &judge{repository: repo, ranges: r.ranges, evidence: r.evidence, authorship: r.authorship, tips: tips}
		t.Together(r.judge.countUnfetchedEarly, r.judge.run)
		r.judge.checkLFS(t)
		if options.confirm || options.LiveIfNeeded && options.Live {
			r.judge.judgeTagsOfJob(t)
		}
		if options.NeedsRecords {
			r.requireRecords(t, tips)
		}
	}
	for _, tip := range tips {
		switch {
		case !repo.inScope(tip):
		case tip.reflog && tip.Code == "":
			r.OtherReflogTips = append(r.OtherReflogTips, tip)
		case tip.pin:
			r.Pins = append(r.Pins, tip)
		default:
			r.Tips = append(r.Tips, tip)
		}
	}
	for _, target := range r.evidence.Targets {
		if !target.OnlyBranch {
			r.Targets = append(r.Targets, target.Ref)
		}
	}
	r.Remotes = repo.remotes
	r.Bare = repo.bare.Report
	r.LastFetch = r.evidence.LastFetch
	r.Notes = repo.notes
	return r
}
