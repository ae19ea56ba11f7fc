package rules

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/journal"
	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/catalog"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/dirt"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/verdict"
)

// A trashEntry is one entry of a repository's trash, as it is on disk.
type trashEntry struct {
	id, dir string
	journal journal.Journal
	// has holds the parts of its layout that are there.
	has map[string]bool
	// ledger has a finding for all that it holds against the repository.
	ledger *inquiry.Ledger
	from   probe.Answer
}

// holds reports whether a worktree of the journal is in the entry. Its registration moves first, and goes back last.
func (e *trashEntry) holds(worktree int) bool {
	return e.has[path.Join(strconv.Itoa(worktree), journal.Git)]
}

// countTrash adds what a repository's trash holds to the findings of its root, which takes the trash along if it goes.
func (r *reading) countTrash(t *inquiry.Task, s *survey) []*trashEntry {
	root := s.forest.Root
	if !root.Admin.Has(path.Dir(journal.Dir)) {
		return nil
	}
	dir := s.forest.Common + "/" + journal.Dir
	names := inquiry.Get(t, &root.Found, root.Found.About(probe.Entries, dir), parse.Entries).Value
	var entries []*trashEntry
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if journal.IsID(name) {
			entries = append(entries, &trashEntry{id: name, dir: dir + "/" + name, has: map[string]bool{}, ledger: root.Ledger()})
		}
	}
	inquiry.Each(t, entries, func(t *inquiry.Task, e *trashEntry) { r.readEntry(t, s, e) })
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

// countInnerTrash does the same for the submodules and nested clones.
func (r *reading) countInnerTrash(t *inquiry.Task, s *survey) {
	for _, site := range s.forest.Sites {
		for _, sub := range s.submodules[site] {
			if sub.forest != nil {
				r.countTrash(t, sub)
				r.countInnerTrash(t, sub)
			}
		}
	}
}

func (r *reading) readEntry(t *inquiry.Task, s *survey, e *trashEntry) {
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
			e.has[record.Text] = true
		case listing.File:
			part, rel, _ := strings.Cut(record.Text, "/"+journal.Files+"/")
			files[part] = append(files[part], rel)
		}
	}
	for i, w := range e.journal.Worktrees {
		if e.holds(i) {
			part := strconv.Itoa(i)
			r.countLeftovers(t, s, e, w, e.withoutSpares(t, s, part, files[part]))
			e.countHolds("of "+words.Name(string(w.Path)), w.Holds)
		}
	}
	for _, b := range e.journal.Branches {
		if !isBack(s, b) && !e.isCountedWithWorktree(b) {
			e.countHolds("of a deleted branch", b.Holds)
		}
	}
}

// isCountedWithWorktree reports whether a worktree in the entry was on the branch, and so has its holds too.
func (e *trashEntry) isCountedWithWorktree(b journal.Branch) bool {
	for i, w := range e.journal.Worktrees {
		if e.holds(i) && w.Branch == b.Name {
			return true
		}
	}
	return false
}

// isBack reports whether a branch of the journal was never deleted, or was brought back.
func isBack(s *survey, b journal.Branch) bool {
	return slices.ContainsFunc(s.commits.Refs(), func(ref parse.Ref) bool { return ref.Name == string(b.Name) && ref.ID == b.ID })
}

func (e *trashEntry) hint() string {
	return "converge-gate undo " + e.id + " brings it back, and converge-gate trash empty " + e.id + " deletes it"
}

func (e *trashEntry) countHolds(whose string, holds []journal.Hold) {
	for _, hold := range holds {
		if hold.Code == "" {
			continue // a checkpoint proved it
		}
		e.ledger.Add(verdict.Reason{
			Code: verdict.Code(words.Line(hold.Code)), Tag: verdict.Trash, Summary: words.Line(hold.Code) + " work in the trash",
			Message: whose + ": " + words.Line(hold.Message), Hint: e.hint(),
		}, e.from)
	}
}

// withoutSpares drops the files that a compiler made, and those that equal the main working tree's even now.
func (e *trashEntry) withoutSpares(t *inquiry.Task, s *survey, part string, files []string) []string {
	const isCopy, isCompiled = "s", "x"
	if len(files) == 0 {
		return nil
	}
	var lines []string
	for _, name := range files {
		tests, kind := "", catalog.Irreplaceable(name)
		if s.forest.Root.Tree && s.forest.Holder(paths.From(s.forest.Dir, name)) == s.forest.Root && (kind == "" || kind == catalog.Env) {
			tests += isCopy
		}
		if kind == "" {
			tests += isCompiled
		}
		lines = append(lines, tests+" "+name)
	}
	q := e.ledger.About(probe.Spares, e.dir+"/"+part+"/"+journal.Files, s.forest.Dir)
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

// countLeftovers reports a worktree's files as the main working tree's ignored files would be.
func (r *reading) countLeftovers(t *inquiry.Task, s *survey, e *trashEntry, w journal.Worktree, files []string) {
	plain, irreplaceable := verdict.Tag(""), verdict.Irreplaceable
	if s.forest.Root.Main {
		plain, irreplaceable = verdict.MainIgnored, verdict.MainIrreplaceable
	}
	byTag := map[verdict.Tag][]string{}
	for _, name := range files {
		tag := plain
		if dirt.Precious(r.settings.Precious, name) {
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
		f := finding.Finding{Reason: verdict.Reason{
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
