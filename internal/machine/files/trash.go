package files

import (
	"context"
	"os"
	"path"
	"strconv"

	"github.com/converge-gate/converge-gate/internal/disk"
	"github.com/converge-gate/converge-gate/internal/format/journal"
	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/probe"
)

// trashEntry answers with an entry's journal, and then with paths from the entry's directory: the mark of a
// finished run, each worktree's registration and directory, and each file that is left in that directory. It
// leaves out symlinks, build output and git directories.
func trashEntry(ctx context.Context, q probe.Question, out *listing.Writer) error {
	data, err := disk.ReadFile(q.Path+"/"+journal.File, probe.MaxAnswer)
	if err != nil {
		return err
	}
	j, err := journal.Decode(string(data))
	if err != nil {
		return err
	}
	for i := range j.Branches {
		j.Branches[i].Config, j.Branches[i].Reflog = nil, nil // either can hold a credential
	}
	out.Add(listing.Value, string(j.Encode()))

	list := trashLister{root: q.Path, out: out, skipped: map[string]bool{}}
	list.part(journal.Done)
	for i, w := range j.Worktrees {
		part := strconv.Itoa(i)
		for _, name := range w.Output {
			list.skipped[path.Join(part, journal.Files, string(name))] = true
		}
		for _, tree := range w.Trees {
			list.skipped[path.Join(part, journal.Files, string(tree.Path), ".git")] = true
		}
		list.part(path.Join(part, journal.Git))
		if list.part(path.Join(part, journal.Files)) {
			list.contents(ctx, path.Join(part, journal.Files))
		}
	}
	return ctx.Err()
}

type trashLister struct {
	root    string
	out     *listing.Writer
	skipped map[string]bool
}

// part lists a name that the layout gives, and reports whether it is there.
func (l trashLister) part(rel string) bool {
	kind, err := lstat(l.root + "/" + rel)
	switch {
	case err != nil:
		l.out.Deny(rel, err)
	case kind != listing.Absent:
		l.out.Add(listing.Dir, rel)
		return true
	}
	return false
}

func (l trashLister) contents(ctx context.Context, dir string) {
	full := l.root + "/" + dir
	list, err := os.ReadDir(full)
	if err != nil {
		l.out.Deny(dir, err)
	}
	for _, entry := range list {
		switch rel, kind := dir+"/"+nameOf(entry), entryKind(full, entry); {
		case l.skipped[rel], ctx.Err() != nil:
		case kind == listing.Dir:
			l.contents(ctx, rel)
		case kind == listing.File:
			l.out.Add(kind, rel)
		}
	}
}
