package forest

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// readHeads finds the branch and the commit of every site's HEAD.
func (f *Forest) readHeads(t *inquiry.Task) {
	f.Heads = f.Root.Ledger()
	known := f.Known()
	inquiry.Each(t, known, f.readBranch)
	if !f.Root.Askable() {
		return
	}
	refs := f.Root.Git().Question(probe.Refs)
	if f.SomeRefs != nil {
		refs.Args = probe.ListOf(f.SomeRefs(f)...)
	}
	t.Together(func(t *inquiry.Task) {
		for i, special := range f.ResolveHeads(t, f.Heads, known, refs, false) {
			known[i].Admin.Special = special
		}
	}, func(t *inquiry.Task) {
		// The refs are listed here, before any working tree is read, and are checked for changes after the last one.
		// Otherwise a "git commit" during the reading could hide work: the file would be clean by
		// the time of the status, and the new commit would be missing from the list.
		t.Prefetch(refs)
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

// pausedRefs are the refs that git keeps in a git directory while an operation is paused there.
var pausedRefs = []string{"MERGE_AUTOSTASH", "CHERRY_PICK_HEAD", "REVERT_HEAD"}

// ResolveHeads resolves HEAD and the refs of paused operations for each of the known sites, in
// order. It returns nil if git cannot be asked or refuses. refs is the question by which the caller
// lists the refs at the same time. With again, the HEADs are read anew.
func (f *Forest) ResolveHeads(t *inquiry.Task, l *inquiry.Ledger, known []*Site, refs probe.Question, again bool) []map[string]parse.Object {
	if !f.Root.Askable() {
		return nil
	}
	if heads := f.headsInListing(t, l, known, refs, again); heads != nil {
		return heads
	}
	return f.askForHeads(t, l, known, again)
}

// headsInListing looks up each site's branch in the listing of the refs, which saves a git process.
// It returns nil unless that settles every site. For example, it does not settle a detached HEAD,
// a paused revert, or a branch that has no commits yet.
func (f *Forest) headsInListing(t *inquiry.Task, l *inquiry.Ledger, known []*Site, refs probe.Question, again bool) []map[string]parse.Object {
	needsGit := func(s *Site) bool {
		return !strings.HasPrefix(s.Admin.Branch, "refs/heads/") || slices.ContainsFunc(pausedRefs, s.Admin.Has)
	}
	// A listing of some refs has the branch of only one worktree.
	if f.onlyGitCanReadRefs() || slices.ContainsFunc(known, needsGit) || refs.Args != "" && len(known) > 1 {
		return nil
	}
	if again && !onSameBranches(t, l, known) {
		return nil
	}
	listed := inquiry.Get(t, f.Root.Ledger(), refs, parse.Refs) // A failure is the caller's to report.
	if !listed.OK {
		return nil
	}
	objects := make(map[string]parse.Object, len(known))
	for _, s := range known {
		objects[s.Admin.Branch] = parse.Object{}
	}
	for _, ref := range listed.Value {
		if _, checkedOut := objects[ref.Name]; checkedOut {
			objects[ref.Name] = ref.Object
		}
	}
	var heads []map[string]parse.Object
	for _, s := range known {
		head := objects[s.Admin.Branch]
		if head.Type != "commit" {
			return nil
		}
		heads = append(heads, map[string]parse.Object{"HEAD": head})
	}
	l.Answers = append(l.Answers, listed.Answer)
	return heads
}

// onSameBranches reads each site's HEAD file again, and reports whether all still name the branches that they did.
// A failure goes to l. An answer stays with its site: if each proof cited all, they would grow with the square of the sites.
func onSameBranches(t *inquiry.Task, l *inquiry.Ledger, known []*Site) bool {
	same := true
	inquiry.Each(t, known, func(t *inquiry.Task, s *Site) {
		one := &inquiry.Ledger{Site: l.Site, Submodule: l.Submodule}
		q := one.About(probe.Read, s.Admin.Dir+"/HEAD")
		q.Again = true
		head := inquiry.Get(t, one, q, parse.One)
		s.Admin.HeadReadAgain = one.Answers
		if !head.OK {
			l.Adopt(one)
		}
		same = same && branchIn(head.Value.Text) == s.Admin.Branch
	})
	return same
}

// askForHeads has one git process resolve the HEADs and the paused operations of all the sites.
func (f *Forest) askForHeads(t *inquiry.Task, l *inquiry.Ledger, known []*Site, again bool) []map[string]parse.Object {
	var lines, names []string
	var owners []int
	for i, s := range known {
		for _, name := range append([]string{"HEAD"}, pausedRefs...) {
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
		s.Admin.Branch = branchIn(head.Value.Text)
	} else if got := inquiry.Get(t, l, s.Git().Question(probe.Branch), parse.Lines, 1); len(got.Value) > 0 {
		s.Admin.Branch = got.Value[0]
	}
}

// branchIn returns the ref that the text of a HEAD file names, or "" if HEAD is detached. Only the spaces that git
// skips are left out, since a branch's name may end in another, such as a no-break space.
func branchIn(head string) string {
	branch, onBranch := strings.CutPrefix(head, "ref:")
	if !onBranch {
		return ""
	}
	return strings.Trim(branch, " \t\r\n")
}
