package dirt

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/listing"
	"github.com/converge-gate/converge-gate/internal/parse"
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
		if c.Staged == '.' && c.Unstaged == 'M' && c.IndexMode != parse.GitlinkMode {
			suspects = append(suspects, suspect{path: c.Path, id: c.IndexID, modeChanged: c.IndexMode != c.FileMode})
			continue
		}
		note := ""
		if c.Staged == 'M' && c.Unstaged == '.' && c.HeadID == c.IndexID {
			note = modeOnly
		}
		w.Work.Layered = w.Work.Layered || !c.Conflicted && c.Staged != '.' && c.Unstaged != '.'
		if w.found.uncommitted.add(item{path: c.Path, note: note}, w.Status.Answer); c.Conflicted {
			w.Work.Conflicted = append(w.Work.Conflicted, c)
		}
	}
	w.judgeSuspects(t, suspects, w.Status.Answer)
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
		skip[c.Path], staged[c.Path] = skip[c.Path] || c.Unstaged != '.', true
	}
	var lines []string
	entries := map[string]parse.IndexEntry{}
	for _, e := range w.index.unchecked {
		if !skip[e.Path] {
			lines, entries[e.Path] = append(lines, e.Mode+" "+e.ID+" "+e.Path), e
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
			w.found.uncommitted.add(item{path: name}, w.index.answer, kinds.Answer)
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
		names, pairs = append(names, s.path), append(pairs, s.id+" "+s.path)
	}
	q := w.About(probe.Blobs, w.site.Path)
	q.Input = string(probe.ListOf(pairs...))
	relations := inquiry.Get(t, w.Ledger, q, parse.Exactly(len(suspects)))
	var filters inquiry.Got[[]string]
	if len(w.cleaning) > 0 {
		q := w.question(probe.Attributes, probe.ListOf(names...))
		filters = inquiry.Get(t, w.Ledger, q, parse.Counted(len(names), parse.Attributes))
	}
	for i, s := range suspects {
		found, relation := item{path: s.path}, ""
		if relations.OK {
			relation = relations.Value[i].Text
		}
		equal := relation == "same" || relation == "lfs"
		switch {
		// Git compared a hidden file's content itself, so if that is the same, the mode is not.
		case equal && (s.modeChanged || s.hidden && relation == "same"):
			found.note = modeOnly
		case equal:
			continue
		case relation == "line-ends":
			found.note = lineEndsOnly
		case filters.OK && !s.modeChanged && slices.Contains(w.cleaning, filters.Value[i]):
			w.found.filtered.add(found, from, filters.Answer)
			continue
		}
		w.found.uncommitted.add(found, from, relations.Answer)
		if w.Work.Stale = w.Work.Stale || s.hidden && !s.flagged; s.flagged {
			w.Work.Hidden = append(w.Work.Hidden, s.path)
		}
	}
}
