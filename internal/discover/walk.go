package discover

import (
	"context"
	"path"
	"slices"

	"github.com/converge-gate/converge-gate/internal/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
)

type search struct {
	ctx   context.Context
	asker probe.Asker
	// checkouts have a .git, and stores have a directory named objects.
	checkouts, stores []string
	unread            []Unread
}

// records reads an answer. One that failed comes back as a denial of the directory itself.
func records(a probe.Answer) []listing.Record {
	all, err := listing.Parse(a.Stdout)
	switch {
	case a.State != probe.Answered:
		return []listing.Record{{Kind: listing.Denied, Text: ".", Cause: a.Stderr}}
	case err != nil:
		return []listing.Record{{Kind: listing.Denied, Text: ".", Cause: err.Error()}}
	}
	return all
}

func (s *search) ask(q probe.Question) probe.Answer {
	return s.asker.Ask(s.ctx, []probe.Question{q})[0]
}

func (s *search) resolve(p string) listing.Record {
	return records(s.ask(probe.Question{Op: probe.Resolve, Input: string(probe.ListOf(p))}))[0]
}

func (s *search) read(p string) listing.Record {
	return records(s.ask(probe.Question{Op: probe.Read, Path: p}))[0]
}

func (s *search) deny(dir, cause string) { s.unread = append(s.unread, Unread{dir, words.Line(cause)}) }

// walk searches in rounds, since one walk stops at each directory that has a .git.
func (s *search) walk(top string) {
	question := func(dir string, more ...string) probe.Question {
		return probe.Question{Op: probe.Walk, Path: dir, Args: probe.ListOf(append(more, "dirs", "caches")...)}
	}
	for round := []probe.Question{question(top)}; len(round) > 0; {
		var next []probe.Question
		for i, a := range s.asker.Ask(s.ctx, round) {
			dir := round[i].Path
			found := records(a)
			if a.State == probe.OverLimit || a.State == probe.TimedOut {
				// A home directory can be too large for one question, and is then taken in parts.
				found = nil
				for _, child := range s.children(dir) {
					next = append(next, question(child))
				}
			}
			for _, r := range found {
				switch p := paths.Join(dir, r.Text); {
				case r.Kind == listing.Denied:
					s.deny(p, r.Cause)
				case r.Kind == listing.Repo:
					s.checkouts, next = append(s.checkouts, p), append(next, question(p, "enter"))
				case r.Kind == listing.Dir && path.Base(p) == "objects" && p != top:
					s.stores = append(s.stores, paths.Dir(p))
				}
			}
		}
		round = next
	}
	slices.SortFunc(s.checkouts, paths.Compare)
	slices.SortFunc(s.stores, paths.Compare)
}

func (s *search) children(dir string) []string {
	var all []string
	for _, r := range records(s.ask(probe.Question{Op: probe.Frontier, Path: dir})) {
		if r.Kind == listing.Denied {
			s.deny(dir, r.Cause)
		} else {
			all = append(all, paths.Join(dir, r.Text))
		}
	}
	return all
}

// isGitDir also accepts one that has lost its HEAD or its empty refs directory,
// so that git refuses it and it is not passed over.
func (s *search) isGitDir(dir string) bool {
	names := []string{"HEAD", "refs", "packed-refs", "objects/pack", "refs/heads"}
	has := map[string]bool{}
	for i, r := range records(s.ask(probe.Question{Op: probe.Kinds, Path: dir, Input: string(probe.ListOf(names...))})) {
		if r.Kind == listing.Denied {
			s.deny(dir, r.Cause)
			return false
		}
		has[names[i]] = r.Kind != listing.Absent
	}
	return has["HEAD"] && (has["refs"] || has["packed-refs"]) || has["objects/pack"] && has["refs/heads"]
}
