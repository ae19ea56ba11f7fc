package dirt

import (
	"maps"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// dropCopies sets aside a linked worktree's ignored files that equal the main
// working tree's. It goes entry by entry, and stops at an entry's first difference.
func (w *firstRules) dropCopies(t *inquiry.Task) {
	groups := w.ignoredFiles
	entries := slices.Sorted(maps.Keys(groups))
	inMain := inquiry.Got[[]listing.Record]{Value: make([]listing.Record, len(entries))}
	if w.site != w.forest.Root && w.forest.Root.Tree {
		inMain = w.Lookup(t, probe.Kinds, w.forest.Dir, entries...)
	}
	comparable := map[string]bool{}
	for i, r := range inMain.Value {
		comparable[entries[i]] = r.Kind == listing.File || r.Kind == listing.Dir
	}
	judge := func(t *inquiry.Task, entry string) {
		files := groups[entry].paths
		if comparable[entry] {
			files = files[w.countCopies(t, files):]
		}
		if len(files) == 0 {
			w.found.setAside = append(w.found.setAside, entry+" (as in the main working tree)")
			return
		}
		w.reportIgnored(entry, files, groups[entry].from)
	}
	for some := range slices.Chunk(entries, tasksAtOnce) {
		inquiry.Each(t, some, judge)
	}
}

// countCopies counts the leading files that equal the main working tree's. A
// file there that is really another site's does not count: both could be removed.
func (w *firstRules) countCopies(t *inquiry.Task, names []string) int {
	if i := slices.IndexFunc(names, func(rel string) bool { return w.forest.Holder(paths.From(w.forest.Dir, rel)) != w.forest.Root }); i >= 0 {
		names = names[:i]
	}
	q := w.About(probe.Same, w.site.Path, w.forest.Dir)
	q.Input = string(probe.ListOf(names...))
	got := w.List(t, q)
	copies := 0
	for got.OK && copies < min(len(names), len(got.Value)) && got.Value[copies].Text == "same" {
		copies++
	}
	return copies
}

type ignoredFiles struct {
	paths []string
	from  probe.Answer
}
