// Package landed finds work that reached a remote under other commit ids: by a squash,
// a rebase or a cherry-pick.
//
// Work has landed when each file that it changes has arrived on one target, and it has
// taken back nothing that the target has. A file has arrived when a commit there wrote what
// git's three-way merge makes of the work's change and the version before.
//
// [Search.Find] serves all work at once, so the number of git processes does not grow with
// the number of branches. Each step drops what cannot have landed:
//
//  1. Read each branch's commits, and what they wrote (branch.go).
//  2. Drop the old ones whose lines are untouched on every target. That spares the
//     next step its longest walks (untouched.go).
//  3. Read what the targets wrote to the remaining branches' files (trunk.go).
//  4. Follow the files that either side renamed (renames.go).
//  5. For each file, look for the write with which it arrived (arrival.go). This may give up.
//  6. Look for a draft that landed and that the branch then took back (drafts.go). This may not.
//
// Steps 2, 5 and 6 need merges, which git makes in batches (merger.go).
package landed

import (
	"maps"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
)

// A Search asks whether some work has landed.
type Search struct {
	Git inquiry.Git
	// Ledger takes the answers that a landing rests on, and the failures.
	Ledger *inquiry.Ledger
	// GitMerges is set if git is new enough to merge without a working tree.
	GitMerges bool
	// Exhaustive makes the search try everything.
	Exhaustive bool
	// Partial is set for a clone that may lack the files of its commits.
	Partial bool
}

// Work is one tip to look for.
type Work struct {
	Tip string
	// Range has the commits to compare. What the tip reaches outside it is known to be elsewhere.
	Range *graph.Graph
	// Targets are the commits to look under. Of two that have the work, the earlier is named.
	Targets []string
	// Exact refuses a commit that has more than the work. On the work's own upstream that is most
	// likely an earlier version, and what an amend took out of it is then recorded only here.
	Exact bool
	// Stash marks a stash entry, whose third parent holds its untracked files.
	Stash bool

	// Landing is the answer. It is nil if none was found.
	Landing *Landing
	// Undecided is set if an object that is not here might have shown a landing.
	Undecided bool
}

// A Landing says where work arrived.
type Landing struct {
	// Target is one of the work's, and Commit the commit under it with which the last file arrived.
	Target, Commit string
	// Whole is set if the change of every commit arrived. Otherwise its drafts exist only here.
	Whole bool
}

// comparison is one search under way.
type comparison struct {
	Search
	merger *merger
	// branches are those that may still have landed.
	branches []*branch
	trunk    trunk
	// horizons has, for some targets, the time before which a branch of theirs is far behind.
	horizons map[string]int64
}

// Find answers for each piece of work. If git refuses, it finds no landing, and the ledger says why.
func (s Search) Find(t *inquiry.Task, all []*Work) {
	c := &comparison{Search: s, merger: newMerger(s), horizons: map[string]int64{}}
	for _, work := range all {
		c.branches = append(c.branches, &branch{Work: work, head: work.Tip, targets: slices.Clone(work.Targets)})
	}
	c.keep((*branch).outline)
	readBranches := func(t *inquiry.Task) { t.Together(c.readHorizons, c.readBranches) }
	steps := []func(*inquiry.Task){readBranches, c.dropUntouched, c.readTrunk, c.readFiles, c.followRenames, c.decide}
	for _, step := range steps {
		if len(c.branches) > 0 && c.Ledger.Settled() {
			step(t)
		}
	}
	if !c.Ledger.Settled() {
		for _, b := range c.branches {
			b.Undecided = true
		}
		for _, work := range all {
			work.Undecided = work.Undecided || work.Landing != nil
			work.Landing = nil
		}
	}
}

func (c *comparison) keep(test func(*branch) bool) {
	c.branches = slices.DeleteFunc(c.branches, func(b *branch) bool {
		if test(b) {
			return false
		}
		b.targets = nil
		return true
	})
}

// decide tries each branch's targets in turn, until one has its work.
func (c *comparison) decide(t *inquiry.Task) {
	var exact []*attempt
	c.merger.untilAnswered(t, func() {
		c.keep(func(b *branch) bool {
			if b.follows != nil && len(b.follows.targets) > 0 {
				return true
			}
			for len(b.targets) > 0 && b.Landing == nil {
				if b.attempt == nil {
					b.attempt = c.newAttempt(b, b.targets[0])
				}
				switch b.attempt.run() {
				case waiting:
					return true
				case yes:
					if b.Exact {
						exact = append(exact, b.attempt)
					}
					b.Landing = &Landing{Target: b.attempt.target, Commit: b.attempt.lastArrival(), Whole: b.attempt.whole}
					b.Undecided = false
				case unknowable:
					b.Undecided = true
				}
				b.targets = b.targets[1:]
				b.attempt = nil
			}
			return false
		})
	})
	c.dropLarger(t, exact)
}

// dropLarger takes back each landing whose commits also wrote files that the branch did not.
func (c *comparison) dropLarger(t *inquiry.Task, attempts []*attempt) {
	commits := graph.Set{}
	for _, a := range attempts {
		maps.Copy(commits, a.arrivals())
	}
	for _, diff := range graph.AskWrites(t, c.Ledger, c.Git, commits.Sorted()).Value {
		for _, a := range attempts {
			if a.arrivals()[diff.Commit] && slices.ContainsFunc(diff.Writes, func(w parse.Write) bool { return a.branch.files[w.Path] == nil }) {
				a.branch.Landing = nil
			}
		}
	}
}
