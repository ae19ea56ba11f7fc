package forest

import (
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// readHeads resolves every HEAD in one process. Under reftable HEAD is a stub and
// some operations leave no file, so git is asked for those too.
func (f *Forest) readHeads(t *inquiry.Task) {
	f.Heads = f.Root.Ledger()
	known := f.Known()
	t.Together(func(t *inquiry.Task) {
		for i, special := range f.ResolveHeads(t, f.Heads, known, false) {
			known[i].Admin.Special = special
		}
	}, func(t *inquiry.Task) {
		inquiry.Each(t, known, f.readBranch)
		// The refs are listed before any working tree is read, and again after all are,
		// so that work which passes between the two is seen on one side or seen to move.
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

// movedRefs returns the directory that extensions.refStorage names after its format, as in files:///srv/refs, if any.
func (f *Forest) movedRefs() string {
	_, dir, _ := strings.Cut(f.Config.Value.Get("extensions", "", "refstorage"), "://")
	if dir == "" {
		return ""
	}
	return paths.Join(f.Common, dir)
}

// RefDir returns the directory that has a working tree's HEAD, refs and logs, or its
// tables. That is its git directory, unless the config keeps the refs somewhere else.
func (f *Forest) RefDir(a *Admin) string {
	if moved := f.movedRefs(); moved != "" {
		return paths.Join(moved, a.Ref("."))
	}
	return a.Dir
}

// refsOutOfView reports whether a git directory has only a stub for HEAD, and no file for the other special refs.
func (f *Forest) refsOutOfView() bool { return f.Reftable() || f.movedRefs() != "" }

// ResolveHeads returns the special refs of each of some known sites, in order, or nothing if git refused.
func (f *Forest) ResolveHeads(t *inquiry.Task, l *inquiry.Ledger, known []*Site, again bool) []map[string]parse.Object {
	if !f.Root.Askable() {
		return nil
	}
	var lines, names []string
	var owners []int
	for i, s := range known {
		for _, name := range []string{"HEAD", "MERGE_AUTOSTASH", "CHERRY_PICK_HEAD", "REVERT_HEAD"} {
			if name == "HEAD" || s.Admin.Has(name) || f.refsOutOfView() {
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
	if head.Value.Kind == listing.File && !f.refsOutOfView() {
		if branch, ok := strings.CutPrefix(head.Value.Text, "ref:"); ok {
			s.Admin.Branch = strings.TrimSpace(branch)
		}
	} else if got := inquiry.Get(t, l, s.Git().Question(probe.Branch), parse.Lines, 1); len(got.Value) > 0 {
		s.Admin.Branch = got.Value[0]
	}
}
