// Package still notices a worktree that did not hold still while it was read.
//
// Work can be out of sight for a moment: between "git stash" and "git stash pop", or inside
// "git rebase --autostash", a dirty tree is clean. So each site is looked at on both sides of its status:
//
//  1. [Start] takes a fingerprint of its git directory.
//  2. [Watch.Finish] takes another. A change of HEAD, its reflog, the site's own refs, its lock
//     or its paused operation makes it busy.
//  3. If only the index was written, that may be no more than a refresh of stat data. The
//     site is read again, and is busy unless it says the same and holds still this time.
//
// The shared refs are watched by package reach.
package still

import (
	"slices"
	"strconv"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// A Watch is the first look at some sites.
type Watch struct {
	forest *forest.Forest
	sites  []*forest.Site
	first  look
	// log is the reflog of the main worktree's HEAD under reftable, where it has no file of its own.
	log probe.Answer
}

// A look has one fingerprint for each site, or none if it failed.
type look struct {
	prints map[*forest.Site]parse.Fingerprint
	answer probe.Answer
}

// Start is called before any status is asked for. A failure is a reason at every site.
func Start(t *inquiry.Task, f *forest.Forest, sites []*forest.Site) *Watch {
	w := &Watch{forest: f, sites: sites}
	w.first = w.look(t, sites, 1)
	w.log = w.readLog(t, false)
	return w
}

func (w *Watch) look(t *inquiry.Task, sites []*forest.Site, number int) look {
	if len(sites) == 0 {
		return look{}
	}
	var dirs []string
	for _, s := range sites {
		dirs = append(dirs, s.Admin.Dir, w.forest.RefDir(s.Admin))
	}
	dirs = slices.Compact(dirs)
	l := w.forest.Root.Ledger()
	q := l.About(probe.Fingerprints, "", strconv.Itoa(number))
	q.Input = string(probe.ListOf(dirs...))
	got := inquiry.Get(t, l, q, parse.Fingerprints(len(dirs)))
	for _, s := range sites {
		s.Found.Adopt(l)
	}
	if !got.OK {
		return look{}
	}
	byDir := map[string]parse.Fingerprint{}
	for i, dir := range dirs {
		byDir[dir] = got.Value[i]
	}
	prints := map[*forest.Site]parse.Fingerprint{}
	for _, s := range sites {
		fingerprint := byDir[s.Admin.Dir]
		fingerprint.Refs += byDir[w.forest.RefDir(s.Admin)].Refs
		prints[s] = fingerprint
	}
	return look{prints, got.Answer}
}

func (w *Watch) readLog(t *inquiry.Task, again bool) probe.Answer {
	root := w.forest.Root
	if !w.forest.Reftable() || !slices.Contains(w.sites, root) || root.Admin.Head() == "" {
		return probe.Answer{}
	}
	q := root.Git().Question(probe.Reflog, "HEAD")
	q.Again = again
	return inquiry.Get(t, &root.Found, q, parse.Reflog).Answer
}

// Finish is called when the files have been read. It is given the answers about each site's files.
func (w *Watch) Finish(t *inquiry.Task, answers func(*forest.Site) []probe.Answer) {
	if w.first.prints == nil {
		return
	}
	second := w.look(t, w.sites, 2)
	if log := w.readLog(t, true); log.Stdout != w.log.Stdout {
		w.forest.Root.Found.Add(forest.Changed("the reflog of HEAD"), w.log, log)
	}
	if second.prints == nil {
		return
	}
	var rewritten []*forest.Site
	for _, s := range w.sites {
		before, after := w.first.prints[s], second.prints[s]
		if what := difference(s, before, after); what != "" {
			s.Found.Add(forest.Changed(what), w.first.answer, second.answer)
		} else if (before.Index != after.Index || isLocked(after)) && !s.Admin.Has("index.lock") {
			rewritten = append(rewritten, s)
		}
	}
	same := map[*forest.Site]bool{}
	inquiry.Each(t, rewritten, func(t *inquiry.Task, s *forest.Site) { same[s] = saysTheSame(t, s, answers(s)) })
	third := w.look(t, rewritten, 3)
	for s, after := range third.prints {
		if before := second.prints[s]; !same[s] || before.Index != after.Index || isLocked(after) || difference(s, before, after) != "" {
			s.Found.Add(forest.Changed("the index"), w.first.answer, second.answer, third.answer)
		}
	}
}

func isLocked(f parse.Fingerprint) bool { return slices.Contains(f.Marks, "index.lock") }

// difference names what changed besides the index, if anything did. A mark that the
// site's first listing had needs no word: it is a claim, and keeps the site by itself.
func difference(s *forest.Site, before, after parse.Fingerprint) string {
	for _, mark := range slices.Concat(before.Marks, after.Marks) {
		switch {
		case mark == "index.lock", s.Admin.Has(mark) && slices.Contains(after.Marks, mark):
		case mark == "locked":
			return "its lock"
		default:
			return "a paused operation"
		}
	}
	if before.Refs != after.Refs {
		return "HEAD, its reflog or one of the worktree's own refs"
	}
	return ""
}

// saysTheSame repeats every question about a site's files. The status alone would not do:
// what it calls modified is then compared by content, and may have been stashed by then.
func saysTheSame(t *inquiry.Task, s *forest.Site, first []probe.Answer) bool {
	for _, answer := range first {
		q := t.QuestionOf(answer)
		q.Again = true
		if inquiry.Get(t, &s.Found, q, func(out string) (string, error) { return out, nil }).Value != answer.Stdout {
			return false
		}
	}
	return true
}
