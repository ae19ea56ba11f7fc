package dirt

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// The changes that are reported as being all there is.
const (
	modeOnly     = "only the mode changed"
	lineEndsOnly = "only line ends changed"
)

// A suspect is a file that git, with its filters off, takes for modified.
type suspect struct {
	path, id    string
	modeChanged bool
	// hidden marks one that status missed, and flagged one that it was told to miss.
	hidden, flagged bool
}

func (w *tree) judgeChanges(t *inquiry.Task) {
	var suspects []suspect
	for _, c := range w.Status.Value.Changes {
		if w.onlyLags(t, c) {
			continue
		}
		if c.Staged == '.' && c.Unstaged == 'M' && c.IndexMode != parse.GitlinkMode {
			suspects = append(suspects, suspect{path: c.Path, id: c.IndexID, modeChanged: c.IndexMode != c.FileMode})
			continue
		}
		found := changed(c)
		if c.Staged == 'M' && c.Unstaged == '.' && c.HeadID == c.IndexID {
			found.Note = modeOnly
		}
		w.Work.Layered = w.Work.Layered || !c.Conflicted && c.Staged != '.' && c.Unstaged != '.'
		w.found.uncommitted.add(found, w.Status.Answer)
		if c.Conflicted {
			w.Work.Conflicted = append(w.Work.Conflicted, c)
		}
	}
	w.judgeSuspects(t, suspects, w.Status.Answer)
}

// changed returns the item for a change that status shows.
func changed(c parse.Change) finding.Item {
	item := finding.Item{Name: c.Path, State: stateOf(c), Tracked: true}
	switch {
	case c.Conflicted:
		item.Object = c.Base.ID + " " + c.Ours.ID + " " + c.Theirs.ID
	case c.Staged != '.' && (c.Unstaged != '.' || c.IndexMode == parse.GitlinkMode):
		item.Object = c.IndexID
	}
	return item
}

// onlyLags reports whether a change is a submodule that was left at a commit which the
// superproject pinned earlier, as after a pull. The submodule's own reading says
// whether it is clean, and whether that commit is elsewhere.
func (w *tree) onlyLags(t *inquiry.Task, c parse.Change) bool {
	moved := c.Staged == '.' && c.Unstaged == 'M' && c.IndexMode == parse.GitlinkMode
	if !moved || w.Status.Value.Head == "" {
		return false
	}
	at := forest.SubmoduleHead(t, w.Ledger, w.site, c.Path)
	if at == "" {
		return false
	}
	q := w.git.Question(probe.Pinned, w.Status.Value.Head)
	q.Args = probe.ListOf(at, c.Path)
	pinned := inquiry.Get(t, w.Ledger, q, parse.Lines)
	if !pinned.OK || len(pinned.Value) != 1 || !parse.IsID(pinned.Value[0]) {
		return false
	}
	w.setAside(c.Path + " (at a commit that was pinned earlier)")
	w.Work.Skip = append(w.Work.Skip, c.Path)
	return true
}

// stateOf says what became of a tracked path since HEAD. What is staged counts
// even if its file is gone, since the index is then all that holds it.
func stateOf(c parse.Change) finding.State {
	switch {
	case c.Staged == 'A', c.Unstaged == 'A':
		return finding.New
	case c.Staged == 'D', c.Staged == '.' && c.Unstaged == 'D':
		return finding.Deleted
	}
	return finding.Modified
}

// judgeHidden compares the files that status was told, or allowed, to pass over.
func (w *tree) judgeHidden(t *inquiry.Task) {
	var sparse []string
	for _, e := range w.index.unchecked {
		if e.SkipWorktree {
			sparse = append(sparse, e.Path)
		}
	}
	w.Work.Sparse = len(sparse) > 0
	// A skip-worktree file that is absent is how a sparse checkout looks.
	skip := map[string]bool{}
	for i, r := range w.Lookup(t, probe.Kinds, w.site.Path, sparse...).Value {
		skip[sparse[i]] = r.Kind == listing.Absent
	}
	staged := map[string]bool{}
	for _, c := range w.Status.Value.Changes {
		skip[c.Path] = skip[c.Path] || c.Unstaged != '.'
		staged[c.Path] = true
	}
	var lines []string
	entries := map[string]parse.IndexEntry{}
	for _, e := range w.index.unchecked {
		if !skip[e.Path] {
			lines = append(lines, e.Mode+" "+e.ID+" "+e.Path)
			entries[e.Path] = e
		}
	}
	if len(lines) == 0 {
		return
	}
	got := inquiry.Get(t, w.Ledger, w.question(probe.Recheck, probe.ListOf(lines...)), parse.Modified(len(lines)))
	var suspects []suspect
	for _, name := range got.Value {
		e := entries[name]
		w.Work.Layered = w.Work.Layered || staged[name]
		suspects = append(suspects, suspect{path: name, id: e.ID, hidden: true, flagged: e.AssumeUnchanged || e.SkipWorktree})
	}
	w.judgeSuspects(t, suspects, got.Answer)
}

// judgeFlaggedGitlinks finds a file where a flag tells status not to look for a submodule.
func (w *tree) judgeFlaggedGitlinks(t *inquiry.Task) {
	kinds := w.Lookup(t, probe.Kinds, w.site.Path, w.index.flaggedGitlinks...)
	for i, r := range kinds.Value {
		if name := w.index.flaggedGitlinks[i]; r.Kind == listing.File || r.Kind == listing.Link {
			w.found.uncommitted.add(finding.Item{Name: name, State: finding.Modified, Tracked: true}, w.index.answer, kinds.Answer)
			w.Work.Hidden = append(w.Work.Hidden, name)
		}
	}
}

func (w *tree) judgeSuspects(t *inquiry.Task, suspects []suspect, from probe.Answer) {
	if len(suspects) == 0 {
		return
	}
	var names, pairs []string
	for _, s := range suspects {
		names = append(names, s.path)
		pairs = append(pairs, s.id+" "+s.path)
	}
	q := w.About(probe.Blobs, w.site.Path, w.site.Admin.Dir+"/index")
	q.Input = string(probe.ListOf(pairs...))
	relations := inquiry.Get(t, w.Ledger, q, parse.Exactly(len(suspects)))
	var filters inquiry.Got[[]string]
	if len(w.Cleaning) > 0 {
		q := w.question(probe.Attributes, probe.ListOf(names...))
		filters = inquiry.Get(t, w.Ledger, q, parse.Counted(len(names), parse.Attributes))
	}
	for i, s := range suspects {
		found, relation := finding.Item{Name: s.path, State: finding.Modified, Tracked: true}, ""
		if relations.OK {
			relation = relations.Value[i].Text
		}
		onlyFilterCanTell := false
		equal := relation == "same" || relation == "lfs"
		switch {
		// Git compared a hidden file's content itself, so if that is the same, the mode is not.
		case equal && (s.modeChanged || s.hidden && relation == "same"):
			found.Note = modeOnly
		case equal:
			continue
		case relation == "line-ends":
			found.Note = lineEndsOnly
		case filters.OK && !s.modeChanged && slices.Contains(w.Cleaning, filters.Value[i]):
			onlyFilterCanTell = true
		}
		if s.flagged {
			w.Work.Hidden = append(w.Work.Hidden, s.path)
		}
		if onlyFilterCanTell {
			w.found.filtered.add(found, from, filters.Answer)
			continue
		}
		w.found.uncommitted.add(found, from, relations.Answer)
		w.Work.Stale = w.Work.Stale || s.hidden && !s.flagged
	}
}
