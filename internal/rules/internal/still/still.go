// Package still notices a worktree that changed while it was being read.
//
// A git command can hide work for a moment. Between "git stash" and "git stash pop", or during "git
// rebase --autostash", a working tree with uncommitted files looks clean. So each site's git
// directory is looked at before and after its files are read:
//
//  1. [Start] takes a fingerprint of the git directory.
//  2. [Watch.Finish] takes a second one. The site is busy if HEAD, its reflog, the worktree's own
//     refs, its lock or its paused operation has changed.
//  3. If only the index was written, that may be harmless: an editor that runs "git status"
//     rewrites the index too. The questions about the site's files are then asked again. The site
//     is busy unless the answers are the same and a third fingerprint shows no further change.
//
// The refs that all worktrees share are watched by package reach.
package still

import (
	"slices"
	"strconv"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// A Watch remembers the state of some sites from before their files were read.
type Watch struct {
	forest *forest.Forest
	sites  []*forest.Site
	first  snapshot
	// log is the reflog of the main working tree's HEAD. It is read only with reftable, where it
	// has no file that a fingerprint could cover.
	log probe.Answer
}

// A snapshot has a fingerprint for each site, or none at all if the question failed.
type snapshot struct {
	fingerprints map[*forest.Site]parse.Fingerprint
	answer       probe.Answer
}

// Start takes the first fingerprints, and must be called before any status is asked for. If that
// fails, every site gets a reason.
func Start(t *inquiry.Task, f *forest.Forest, sites []*forest.Site) *Watch {
	w := &Watch{forest: f, sites: sites}
	w.first = w.takeSnapshot(t, sites, 1)
	w.log = w.readLog(t, false)
	return w
}

// takeSnapshot takes the fingerprints of the sites. The number makes each snapshot a different
// question, since a repeated question would get the first answer again.
func (w *Watch) takeSnapshot(t *inquiry.Task, sites []*forest.Site, number int) snapshot {
	if len(sites) == 0 {
		return snapshot{}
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
		return snapshot{}
	}
	byDir := map[string]parse.Fingerprint{}
	for i, dir := range dirs {
		byDir[dir] = got.Value[i]
	}
	fingerprints := map[*forest.Site]parse.Fingerprint{}
	for _, s := range sites {
		fingerprint := byDir[s.Admin.Dir]
		fingerprint.Refs += byDir[w.forest.RefDir(s.Admin)].Refs
		fingerprints[s] = fingerprint
	}
	return snapshot{fingerprints, got.Answer}
}

// readLog returns the value for the field log, or the zero answer where that is not needed.
func (w *Watch) readLog(t *inquiry.Task, again bool) probe.Answer {
	root := w.forest.Root
	if !w.forest.Reftable() || !slices.Contains(w.sites, root) || root.Admin.Head() == "" {
		return probe.Answer{}
	}
	q := root.Git().Question(probe.Reflog, "HEAD")
	q.Again = again
	return inquiry.Get(t, &root.Found, q, parse.Reflog).Answer
}

// Finish adds a reason to each site that has changed since [Start]. It must be called after the
// files have been read. answers returns the answers about a site's files, whose questions may have
// to be repeated.
func (w *Watch) Finish(t *inquiry.Task, answers func(*forest.Site) []probe.Answer) {
	if w.first.fingerprints == nil {
		return
	}
	second := w.takeSnapshot(t, w.sites, 2)
	if log := w.readLog(t, true); log.Stdout != w.log.Stdout {
		w.forest.Root.Found.Add(forest.Changed("the reflog of HEAD"), w.log, log)
	}
	if second.fingerprints == nil {
		return
	}
	var rewritten []*forest.Site
	for _, s := range w.sites {
		before, after := w.first.fingerprints[s], second.fingerprints[s]
		if what := whatChanged(s, before, after); what != "" {
			s.Found.Add(forest.Changed(what), w.first.answer, second.answer)
		} else if (before.Index != after.Index || isLocked(after)) && !s.Admin.Has("index.lock") {
			rewritten = append(rewritten, s)
		}
	}
	same := map[*forest.Site]bool{}
	inquiry.Each(t, rewritten, func(t *inquiry.Task, s *forest.Site) { same[s] = answersAreUnchanged(t, s, answers(s)) })
	third := w.takeSnapshot(t, rewritten, 3)
	for s, after := range third.fingerprints {
		if before := second.fingerprints[s]; !same[s] || before.Index != after.Index || isLocked(after) || whatChanged(s, before, after) != "" {
			s.Found.Add(forest.Changed("the index"), w.first.answer, second.answer, third.answer)
		}
	}
}

func isLocked(f parse.Fingerprint) bool { return slices.Contains(f.Marks, "index.lock") }

// whatChanged names what differs between two fingerprints apart from the index, or returns "".
//
// A mark is a file that shows a lock or a paused operation. A mark that was in the first listing of
// the git directory and is still there is no change, and package claim reports it. Any other mark
// has come or gone during the reading.
func whatChanged(s *forest.Site, before, after parse.Fingerprint) string {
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

// answersAreUnchanged repeats every question about a site's files, and reports whether all the
// answers are the same. Repeating only the status would not be enough. A file that the status calls
// modified is compared by content afterwards, and it may have been stashed at just that moment.
func answersAreUnchanged(t *inquiry.Task, s *forest.Site, first []probe.Answer) bool {
	for _, answer := range first {
		q := t.QuestionOf(answer)
		q.Again = true
		if inquiry.Get(t, &s.Found, q, func(out string) (string, error) { return out, nil }).Value != answer.Stdout {
			return false
		}
	}
	return true
}
