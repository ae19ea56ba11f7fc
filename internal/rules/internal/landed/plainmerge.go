package landed

import (
	"maps"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// sides are one file's versions in a merge commit, its two parents and their base.
type sides struct{ base, ours, theirs, merged parse.Content }

// IsPlainMerge reports whether a commit with two parents has the tree that git makes of them.
// It then holds nothing that could not be made again.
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
	files := lineUp(diffs.Value[0].Writes, diffs.Value[1].Writes, diffs.Value[2].Writes)
	if s.allMerged(t, files) {
		return true
	}
	renames := inquiry.Get(t, s.Ledger, s.Git.Question(probe.Renames, pairs...), parse.Counted(len(pairs), parse.Renames))
	if !renames.OK {
		return false
	}
	// The other side's version goes along to the new name.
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

func (s Search) allMerged(t *inquiry.Task, files map[string]*sides) bool {
	m, all := newMerger(s), no
	m.untilAnswered(t, func() {
		all = yes
		for _, name := range slices.Sorted(maps.Keys(files)) {
			f := files[name]
			all = all.and(m.gives(f.ours, change{f.base, f.theirs}, f.merged))
		}
	})
	return all == yes
}

// lineUp returns the sides of each path that a parent changed since the base, or the merge since its first parent.
func lineUp(ours, theirs, merge []parse.Write) map[string]*sides {
	files := map[string]*sides{}
	// Each side that did not write a path has what the others started from.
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
