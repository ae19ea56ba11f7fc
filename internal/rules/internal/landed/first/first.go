// Package first is the proof by content under the first version of the rules. Only a replay uses it.
//
// [Search.Find] compares file by file. Each step serves all branches at once, and
// drops those that cannot have landed:
//
//  1. Find each branch's commits, and the bases that it grew from (branch.go).
//  2. Read every version that it wrote of each file, and its net change (branch.go).
//  3. Read what the default branch wrote to those files (trunk.go).
//  4. Try one file of each branch, which rules out most of them cheaply (merge.go).
//  5. Keep the writes that came after the bases, in the order of history (trunk.go).
//  6. A branch has landed if each file's net change is in one of those writes, and
//     the branch took back nothing that had landed (file.go).
package first

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
)

// A Search asks whether the work of some tips has landed.
type Search struct {
	Git inquiry.Git
	// Ledger takes the answers that a landing rests on, and the failures.
	Ledger *inquiry.Ledger
	// Targets are the commits that the default branches are at.
	Targets graph.Set
	// OffTargets has the tips' commits that no target reaches.
	OffTargets *graph.Graph
}

// A Landing says where a tip's work arrived.
type Landing struct {
	// Commit is the commit of a target with which the last of it arrived.
	Commit string
	// Whole is set if every version that the branch wrote arrived. Otherwise it was
	// squashed, and its drafts exist only here.
	Whole bool
}

// comparison is one search under way, for all branches at once.
type comparison struct {
	Search
	// branches are those that may still have landed. Each step drops some.
	branches []*branch
	// floor has the commits below which the default branch need not be read.
	floor graph.Set
	trunk *graph.Graph
}

// Find returns the landing of each tip that has one, by the tip's commit. If git
// refuses, it finds none, and the ledger says why.
func (s Search) Find(t *inquiry.Task, tips []string) map[string]Landing {
	c := &comparison{Search: s}
	seen := graph.Set{}
	for _, id := range tips {
		if !seen[id] {
			seen[id] = true
			c.branches = append(c.branches, &branch{tip: id, head: id})
		}
	}
	c.keep(c.outline)
	for _, step := range []func(*inquiry.Task){c.readBranches, c.readNetChanges, c.readTargetWrites, c.dropUnlanded, c.orderWrites} {
		if c.goesOn() {
			step(t)
		}
	}
	if !c.goesOn() {
		return nil
	}
	return c.conclude(t)
}

func (c *comparison) goesOn() bool { return len(c.branches) > 0 && c.Ledger.Settled() }

func (c *comparison) keep(test func(*branch) bool) {
	c.branches = slices.DeleteFunc(c.branches, func(b *branch) bool { return !test(b) })
}

// conclude returns the landings of the branches whose every file arrived.
func (c *comparison) conclude(t *inquiry.Task) map[string]Landing {
	var tests []merge
	for _, b := range c.branches {
		for _, f := range b.sortedFiles() {
			tests = append(tests, f.undoTests()...)
		}
	}
	answers := c.askMerges(t, tests)
	if !c.Ledger.Settled() {
		return nil
	}
	landings := map[string]Landing{}
	for _, b := range c.branches {
		if landing, ok := b.landing(answers); ok {
			landings[b.tip] = landing
		}
	}
	return landings
}

func (b *branch) landing(answers merges) (Landing, bool) {
	whole := true
	var last *write
	for _, f := range b.sortedFiles() {
		at, arrived := f.arrival(answers)
		if !arrived {
			return Landing{}, false
		}
		whole = whole && f.whollyLanded()
		if at != nil && (last == nil || at.order < last.order) {
			last = at
		}
	}
	if last == nil {
		return Landing{}, false
	}
	return Landing{Commit: last.commit, Whole: whole}, true
}
