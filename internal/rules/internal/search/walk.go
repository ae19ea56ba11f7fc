package search

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// walk adds the checkouts and the possible bare repositories under dir. One question goes no deeper
// than a directory with a .git, so each of those is walked with a further question.
func (s *Search) walk(t *inquiry.Task, dir string, args ...string) {
	found, from := s.list(t, probe.Question{Op: probe.Repositories, Path: dir, Args: probe.ListOf(args...)})
	if from.State == probe.OverLimit || from.State == probe.TimedOut {
		s.walkInParts(t, dir)
		return
	}
	s.top.Answers = append(s.top.Answers, from)
	var checkouts []string
	for _, r := range found {
		switch p := paths.Join(dir, r.Text); {
		case r.Kind == listing.Denied:
			s.addUnread(p, r.Cause, from)
		case r.Kind == listing.Repo:
			checkouts = append(checkouts, p)
		case p != s.Dir:
			s.maybeBare = append(s.maybeBare, paths.Dir(p))
		}
	}
	s.checkouts = append(s.checkouts, checkouts...)
	inquiry.Each(t, checkouts, func(t *inquiry.Task, dir string) { s.walk(t, dir, "enter") })
}

// walkInParts walks each subdirectory of dir separately. It is for a directory that is too large
// for one question, as a home directory can be.
func (s *Search) walkInParts(t *inquiry.Task, dir string) {
	found, from := s.list(t, probe.Question{Op: probe.Frontier, Path: dir})
	var children []string
	for _, r := range found {
		if r.Kind == listing.Denied {
			s.addUnread(dir, r.Cause, from)
		} else {
			children = append(children, paths.Join(dir, r.Text))
		}
	}
	inquiry.Each(t, children, func(t *inquiry.Task, child string) { s.walk(t, child) })
}

// isGitDir reports whether dir looks like a git directory. It accepts one that has lost its HEAD or
// its refs directory, so that a damaged repository is read, and git's refusal is reported.
func (s *Search) isGitDir(t *inquiry.Task, dir string) bool {
	names := []string{"HEAD", "refs", "packed-refs", "objects/pack", "refs/heads"}
	found, from := s.list(t, probe.Question{Op: probe.Kinds, Path: dir, Input: string(probe.ListOf(names...))})
	if i := slices.IndexFunc(found, func(r listing.Record) bool { return r.Kind == listing.Denied }); i >= 0 {
		s.addUnread(dir, found[i].Cause, from)
		return false
	}
	if len(found) != len(names) {
		s.addUnread(dir, "the answer is malformed", from)
		return false
	}
	has := map[string]bool{}
	for i, r := range found {
		has[names[i]] = r.Kind != listing.Absent
	}
	return has["HEAD"] && (has["refs"] || has["packed-refs"]) || has["objects/pack"] && has["refs/heads"]
}

// inTrash reports whether dir lies in the trash that clean keeps inside a bare repository. The
// reading of that repository reports its trash, so the search skips it.
func (s *Search) inTrash(t *inquiry.Task, dir string) bool {
	owner, _, found := strings.Cut(dir, "/converge-gate/trash/")
	return found && slices.Contains(s.maybeBare, owner) && s.isGitDir(t, owner)
}
