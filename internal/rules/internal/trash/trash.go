// Package trash reads what clean has moved to a repository's trash.
//
// The trash lies in the git directory, so deleting the clone deletes the trash too.
// [Count] therefore reports the work in it as findings of the clone: a .env file that
// clean moved there is still the only copy. [Appraise] says what emptying an entry would lose.
package trash

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/format/journal"
	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/catalog"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/dirt"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/survey"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/verdict"
)

// An Entry is what one run of clean put in the trash, as it is on disk.
type Entry struct {
	id, dir string
	journal journal.Journal
	// parts are the directories that exist in the entry, by their paths from its top.
	parts map[string]bool
	// ledger has a finding for each piece of work in the entry that would be lost with the clone.
	ledger *inquiry.Ledger
	from   probe.Answer
}

// Time returns when clean made the entry. It is zero if the journal could not be read.
func (e *Entry) Time() time.Time { return e.journal.Time }

// hasWorktree reports whether the journal's worktree of this index is in the entry. It looks for
// the registration, which clean moves in first and undo moves out last.
func (e *Entry) hasWorktree(worktree int) bool {
	return e.parts[path.Join(strconv.Itoa(worktree), journal.Git)]
}

// Count reads a repository's trash, adds the work in it to the findings of the
// repository's own site, and returns the entries, the oldest first.
func Count(t *inquiry.Task, s *survey.Result) []*Entry {
	root := s.Forest.Root
	if !root.Admin.Has(path.Dir(journal.Dir)) {
		return nil
	}
	dir := s.Forest.Common + "/" + journal.Dir
	names := inquiry.Get(t, &root.Found, root.Found.About(probe.Entries, dir), parse.Entries).Value
	var entries []*Entry
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if journal.IsID(name) {
			entries = append(entries, &Entry{id: name, dir: dir + "/" + name, parts: map[string]bool{}, ledger: root.Ledger()})
		}
	}
	inquiry.Each(t, entries, func(t *inquiry.Task, e *Entry) { readEntry(t, s, e) })
	for _, e := range entries {
		for _, f := range e.ledger.Reasons {
			f.Message = "in the trash (" + e.id + "), " + f.Message
			if !f.Code.Waivable() {
				f.Tag = verdict.Trash
			}
			root.Found.Reasons = append(root.Found.Reasons, f)
		}
	}
	return entries
}

// CountInSubmodules calls [Count] for each submodule and nested clone, at any depth.
func CountInSubmodules(t *inquiry.Task, s *survey.Result) {
	for _, site := range s.Forest.Sites {
		for _, sub := range s.Submodules[site] {
			if sub.Forest != nil {
				Count(t, sub)
				CountInSubmodules(t, sub)
			}
		}
	}
}

func readEntry(t *inquiry.Task, s *survey.Result, e *Entry) {
	got := e.ledger.List(t, e.ledger.About(probe.Trash, e.dir))
	e.from = got.Answer
	if len(got.Value) == 0 {
		if got.OK {
			e.ledger.Unreadable("its journal is missing", got.Answer)
		}
		return
	}
	var err error
	e.journal, err = journal.Decode(got.Value[0].Text)
	if err != nil {
		e.ledger.Unreadable(err.Error(), got.Answer)
		return
	}
	files := map[string][]string{}
	for _, record := range got.Value[1:] {
		switch record.Kind {
		case listing.Dir:
			e.parts[record.Text] = true
		case listing.File:
			part, rel, _ := strings.Cut(record.Text, "/"+journal.Files+"/")
			files[part] = append(files[part], rel)
		}
	}
	for i, w := range e.journal.Worktrees {
		if e.hasWorktree(i) {
			part := strconv.Itoa(i)
			countLeftovers(s, e, w, e.withoutSpares(t, s, part, files[part]))
			e.countRecordedWork("of "+words.Name(string(w.Path)), w.Holds)
		}
	}
	for _, b := range e.journal.Branches {
		if !branchExists(s, b) && !e.isCountedWithWorktree(b) {
			e.countRecordedWork("of a deleted branch", b.Holds)
		}
	}
}

// isCountedWithWorktree reports whether a worktree in the entry had the branch checked out.
// The journal then records the branch's commits for both, and they must count only once.
func (e *Entry) isCountedWithWorktree(b journal.Branch) bool {
	for i, w := range e.journal.Worktrees {
		if e.hasWorktree(i) && w.Branch == b.Name {
			return true
		}
	}
	return false
}

// branchExists reports whether a branch of the journal exists at the recorded commit.
// That is so if clean was interrupted before deleting it, or if it has been restored.
func branchExists(s *survey.Result, b journal.Branch) bool {
	return slices.ContainsFunc(s.Commits.Refs(), func(ref parse.Ref) bool { return ref.Name == string(b.Name) && ref.ID == b.ID })
}

func (e *Entry) hint() string {
	return "converge-gate undo " + e.id + " brings it back, and converge-gate trash empty " + e.id + " deletes it"
}

// countRecordedWork adds a finding for each piece of work that the journal records, such as waived commits.
func (e *Entry) countRecordedWork(whose string, holds []journal.Hold) {
	for _, hold := range holds {
		if hold.Code == "" {
			continue // A checkpoint on a remote has this work, so it is no finding.
		}
		e.ledger.Add(verdict.Reason{
			Code: verdict.Code(words.Line(hold.Code)), Tag: verdict.Trash, Summary: words.Line(hold.Code) + " work in the trash",
			Message: whose + ": " + words.Line(hold.Message), Hint: e.hint(),
		}, e.from)
	}
}

// withoutSpares drops the files that are no loss: compiled files, and files that
// are identical to the same path in the main working tree today.
func (e *Entry) withoutSpares(t *inquiry.Task, s *survey.Result, part string, files []string) []string {
	const isCopy, isCompiled = "s", "x"
	if len(files) == 0 {
		return nil
	}
	var lines []string
	for _, name := range files {
		tests, kind := "", catalog.Irreplaceable(name)
		if s.Forest.Root.Tree && s.Forest.SiteAround(paths.From(s.Forest.Dir, name)) == s.Forest.Root && (kind == "" || kind == catalog.Env) {
			tests += isCopy
		}
		if kind == "" {
			tests += isCompiled
		}
		lines = append(lines, tests+" "+name)
	}
	q := e.ledger.About(probe.Spares, e.dir+"/"+part+"/"+journal.Files, s.Forest.Dir)
	q.Input = string(probe.ListOf(lines...))
	got := inquiry.Get(t, e.ledger, q, parse.Letters(len(files)))
	var left []string
	for i, name := range files {
		if !got.OK || got.Value[i] != isCopy[0] && got.Value[i] != isCompiled[0] {
			left = append(left, name)
		}
	}
	return left
}

// countLeftovers reports the files of a trashed worktree. They get the same tags as
// ignored files of the main working tree, so that the same waivers apply to them.
func countLeftovers(s *survey.Result, e *Entry, w journal.Worktree, files []string) {
	plain, irreplaceable := verdict.Tag(""), verdict.Irreplaceable
	if s.Forest.Root.Main {
		plain, irreplaceable = verdict.MainIgnored, verdict.MainIrreplaceable
	}
	byTag := map[verdict.Tag][]string{}
	for _, name := range files {
		tag := plain
		if dirt.Precious(s.Options.Files.Precious, name) {
			tag = verdict.Precious
		} else if catalog.Irreplaceable(name) != "" {
			tag = irreplaceable
		}
		byTag[tag] = append(byTag[tag], name)
	}
	for _, tag := range []verdict.Tag{verdict.Precious, irreplaceable, plain} {
		names := byTag[tag]
		if len(names) == 0 {
			continue
		}
		f := finding.Finding{Trashed: true, Reason: verdict.Reason{
			Code: verdict.Ignored, Tag: tag, Summary: words.Count(len(names), "file") + " in the trash",
			Message: words.Count(len(names), "file") + " of " + words.Name(string(w.Path)) + ": " + words.Some(names),
			Items:   words.Names(names, inquiry.MostItems), Count: len(names), Hint: e.hint(),
		}}
		for _, name := range names {
			f.All = append(f.All, finding.Item{Name: name, State: finding.Ignored, Precious: tag != plain})
		}
		e.ledger.AddFinding(f, e.from)
	}
}
