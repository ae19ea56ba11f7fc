package forest

import (
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// readHeads finds the commit and the branch of every site's HEAD. One git process resolves all the
// commits.
func (f *Forest) readHeads(t *inquiry.Task) {
	f.Heads = f.Root.Ledger()
	known := f.Known()
	t.Together(func(t *inquiry.Task) {
		for i, special := range f.ResolveHeads(t, f.Heads, known, false) {
			known[i].Admin.Special = special
		}
	}, func(t *inquiry.Task) {
		inquiry.Each(t, known, f.readBranch)
		// The refs are listed here, before any working tree is read, and again after the last one.
		// Otherwise a "git commit" during the reading could hide work: the file would be clean by
		// the time of the status, and the new commit would be missing from the list.
		switch {
		case !f.Root.Askable():
		case f.ListSomeRefs != nil:
			f.ListSomeRefs(t, f)
		default:
			t.Prefetch(f.Root.Git().Question(probe.Refs))
		}
	})
}

// Reftable reports whether refs are kept in tables rather than files.
func (f *Forest) Reftable() bool {
	return strings.HasPrefix(f.Config.Value.Get("extensions", "", "refstorage"), "reftable")
}

// refStorageDir returns the directory to which extensions.refStorage moves the refs, or "" if it
// names none. For "files:///srv/refs" that is "/srv/refs".
func (f *Forest) refStorageDir() string {
	_, dir, _ := strings.Cut(f.Config.Value.Get("extensions", "", "refstorage"), "://")
	if dir == "" {
		return ""
	}
	return paths.Join(f.Common, dir)
}

// RefDir returns the directory that has a working tree's HEAD, refs and reflogs, or its reftable.
// That is its git directory, unless extensions.refStorage names another.
func (f *Forest) RefDir(a *Admin) string {
	if moved := f.refStorageDir(); moved != "" {
		return paths.Join(moved, a.Ref("."))
	}
	return a.Dir
}

// onlyGitCanReadRefs reports whether the files in a git directory say nothing about its refs. With
// reftable, or with refs that are stored elsewhere, HEAD is a stub and a ref such as REVERT_HEAD
// has no file there.
func (f *Forest) onlyGitCanReadRefs() bool { return f.Reftable() || f.refStorageDir() != "" }

// ResolveHeads resolves HEAD and the refs of paused operations for each of the known sites, in
// order. It returns nil if git cannot be asked or refuses. With again set, git is asked anew even
// if it has answered the same question before.
func (f *Forest) ResolveHeads(t *inquiry.Task, l *inquiry.Ledger, known []*Site, again bool) []map[string]parse.Object {
	if !f.Root.Askable() {
		return nil
	}
	var lines, names []string
	var owners []int
	for i, s := range known {
		for _, name := range []string{"HEAD", "MERGE_AUTOSTASH", "CHERRY_PICK_HEAD", "REVERT_HEAD"} {
			if name == "HEAD" || s.Admin.Has(name) || f.onlyGitCanReadRefs() {
				lines = append(lines, s.Admin.Ref(name))
				names = append(names, name)
				owners = append(owners, i)
			}
		}
	}
	q := f.Root.Git().Question(probe.Objects, lines...)
	q.Again = again
	got := inquiry.Get(t, l, q, parse.Counted(len(lines), parse.Objects))
	if !got.OK {
		return nil
	}
	special := make([]map[string]parse.Object, len(known))
	for i, object := range got.Value {
		if special[owners[i]] == nil {
			special[owners[i]] = map[string]parse.Object{}
		}
		special[owners[i]][names[i]] = object
	}
	return special
}

func (f *Forest) readBranch(t *inquiry.Task, s *Site) {
	l := &s.Found
	head := l.Read(t, s.Admin.Dir+"/HEAD")
	if head.Value.Kind == listing.File && !f.onlyGitCanReadRefs() {
		if branch, ok := strings.CutPrefix(head.Value.Text, "ref:"); ok {
			s.Admin.Branch = strings.TrimSpace(branch)
		}
	} else if got := inquiry.Get(t, l, s.Git().Question(probe.Branch), parse.Lines, 1); len(got.Value) > 0 {
		s.Admin.Branch = got.Value[0]
	}
}
