package landed

import (
	"maps"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// sides has the versions of one file in a merge commit (merged), in its two parents (ours and theirs) and
// in their merge base.
type sides struct{ base, ours, theirs, merged parse.Content }

// IsPlainMerge reports whether a commit with two parents has exactly the tree that git makes by merging
// them. Such a commit has no work of its own, because the merge can be made again.
//
//	  A---M    HEAD
//	 /   /
//	O---B
//
// M is a plain merge if, for every file, merging the change from O to B into the version of A gives the
// version of M. It is not if someone resolved a conflict in M, or added a file to it.
func (s Search) IsPlainMerge(t *inquiry.Task, commit parse.Commit) bool {
	base := graph.CommonAncestor(t, s.Ledger, s.Git, commit.Parents)
	if base == "" {
		return false
	}
	ours, theirs := commit.Parents[0], commit.Parents[1]
	pairs := []string{ours + " " + base, theirs + " " + base}
	diffs := graph.AskWrites(t, s.Ledger, s.Git, append(pairs, commit.ID+" "+ours))
	if !diffs.OK {
		return false
	}
	files := collectSides(diffs.Value[0].Writes, diffs.Value[1].Writes, diffs.Value[2].Writes)
	if s.allMerged(t, files) {
		return true
	}
	renames := inquiry.Get(t, s.Ledger, s.Git.Question(probe.Renames, pairs...), parse.Counted(len(pairs), parse.Renames))
	if !renames.OK {
		return false
	}
	// Try again with renames. If one parent renamed a file, git merges the other parent's version of it under
	// the new name.
	for from, to := range renames.Value[0] {
		if old, moved := files[from], files[to]; old != nil && moved != nil && moved.theirs == absent {
			moved.base, moved.theirs = old.base, old.theirs
			old.theirs = old.base
		}
	}
	for from, to := range renames.Value[1] {
		if old, moved := files[from], files[to]; old != nil && moved != nil && moved.ours == absent {
			moved.base, moved.ours = old.base, old.ours
			old.ours = old.base
		}
	}
	return s.allMerged(t, files)
}

// allMerged reports whether the merged version of every file is what git makes of the other three.
func (s Search) allMerged(t *inquiry.Task, files map[string]*sides) bool {
	m, all := newMerger(s), no
	m.untilAnswered(t, func() {
		all = yes
		for _, name := range slices.Sorted(maps.Keys(files)) {
			f := files[name]
			all = all.and(m.mergesTo(f.ours, change{f.base, f.theirs}, f.merged))
		}
	})
	return all == yes
}

// collectSides returns the versions of each path that a parent changed since the merge base, or that
// differs between the first parent and the merge commit.
func collectSides(ours, theirs, merge []parse.Write) map[string]*sides {
	files := map[string]*sides{}
	// A path starts with its old version on all four sides, and each diff then replaces the sides that it
	// changed.
	at := func(w parse.Write) *sides {
		if files[w.Path] == nil {
			files[w.Path] = &sides{w.Before, w.Before, w.Before, w.Before}
		}
		return files[w.Path]
	}
	for _, w := range ours {
		at(w).ours = w.After
		at(w).merged = w.After
	}
	for _, w := range theirs {
		at(w).theirs = w.After
	}
	for _, w := range merge {
		at(w).merged = w.After
	}
	return files
}
