// Package search finds every repository under a directory, and judges the directory by them.
//
//  1. [Find] walks the directory, never following a symlink, for each .git and each
//     bare repository (walk.go).
//  2. It gives each repository one entry, however many worktrees it has. Whatever
//     cannot be shown to belong to one gets an entry of its own (group.go).
//  3. [Search.Judge] asks for a reading of each. Such a reading has its own transcript,
//     and enters this one as an answer that names its digest (brief.go).
//  4. The worst of them is the outcome (judge.go).
package search

import (
	"fmt"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
)

// A Search is what was found so far.
type Search struct {
	finding.Search
	// checkouts have a .git, and stores have a directory named objects.
	checkouts, stores []string
	// top holds the answers of the walk, and a reason for each unread directory.
	top inquiry.Ledger
}

// Find searches a directory, given by its absolute path. An error means that it is no directory.
func Find(t *inquiry.Task, dir string) (*Search, error) {
	s := &Search{top: inquiry.Ledger{Site: "."}}
	s.Dir = paths.Clean(dir)
	// The dot follows a symlink that the caller named.
	top, from := s.resolve(t, paths.From(dir, "."))
	switch top.Kind {
	case listing.Dir:
		s.Dir = top.Text
	case listing.Denied:
		s.deny(s.Dir, top.Cause, from)
		return s, nil
	case listing.Absent:
		return nil, fmt.Errorf("%s does not exist, or is not a directory", words.Name(s.Dir))
	default:
		return nil, fmt.Errorf("%s is not a directory", words.Name(s.Dir))
	}
	s.walk(t, s.Dir)
	slices.SortFunc(s.checkouts, paths.Compare)
	slices.SortFunc(s.stores, paths.Compare)
	s.Repositories = s.group(t)
	slices.SortFunc(s.Unread, func(a, b finding.Unread) int { return paths.Compare(a.Path, b.Path) })
	return s, nil
}

// Directories returns the top of every working tree and repository that was found.
func (s *Search) Directories() []string {
	var dirs []string
	for _, r := range s.Repositories {
		dirs = append(dirs, r.Dir)
		dirs = append(dirs, r.Worktrees...)
	}
	return dirs
}

func (s *Search) deny(dir, cause string, from probe.Answer) {
	s.Unread = append(s.Unread, finding.Unread{Path: dir, Cause: words.Line(cause)})
	s.top.Unreadable(words.Name(dir)+": "+cause, from)
}

// look asks a question of the file system. One that fails comes back as a denial of the directory itself.
func (s *Search) look(t *inquiry.Task, q probe.Question) ([]listing.Record, probe.Answer) {
	q.Site = s.top.Site
	a := t.Ask(q)
	records, err := listing.Parse(a.Stdout)
	switch {
	case a.State != probe.Answered:
		return []listing.Record{{Kind: listing.Denied, Text: ".", Cause: a.Stderr}}, a
	case err != nil:
		return []listing.Record{{Kind: listing.Denied, Text: ".", Cause: err.Error()}}, a
	}
	return records, a
}

func (s *Search) one(t *inquiry.Task, q probe.Question) (listing.Record, probe.Answer) {
	records, from := s.look(t, q)
	if len(records) != 1 {
		return listing.Record{Kind: listing.Denied, Cause: "the answer is malformed"}, from
	}
	return records[0], from
}

func (s *Search) resolve(t *inquiry.Task, p string) (listing.Record, probe.Answer) {
	return s.one(t, probe.Question{Op: probe.Resolve, Input: string(probe.ListOf(p))})
}
