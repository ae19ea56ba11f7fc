package forest

import (
	"maps"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/listing"
	"github.com/converge-gate/converge-gate/internal/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/verdict"
)

// An Admin is the git directory of one working tree: the common directory for
// the main one, and a registration for any other.
type Admin struct {
	// Name is the registration's. It is empty for the main working tree.
	Name, Dir string
	// Recorded is the absolute path by which git knows the worktree, if it knows one.
	Recorded string
	// Container is set when Recorded means nothing on this machine.
	Container bool
	// Dangling is set when git would not get here by the worktree's gitfile.
	Dangling bool
	Listing  inquiry.Got[map[string]parse.Entry]

	// Branch is the ref that HEAD is on, or empty if it is detached.
	Branch string
	// Special holds what HEAD and the refs of paused operations resolve to.
	Special map[string]parse.Object

	ledger inquiry.Ledger
	gitdir string
}

// Has reports whether the directory has an entry of this name.
func (a *Admin) Has(name string) bool {
	_, ok := a.Listing.Value[name]
	return ok
}

// Head returns the commit that HEAD names, or "" if it names none.
func (a *Admin) Head() string { return a.Special["HEAD"].ID }

// Ref returns the name under which the common directory sees one of this working tree's own refs.
func (a *Admin) Ref(name string) string {
	if a.Name == "" {
		return name
	}
	return "worktrees/" + a.Name + "/" + name
}

// LastActivity returns when git last wrote to the directory, in Unix seconds.
func (a *Admin) LastActivity() int64 {
	var last int64
	for _, entry := range a.Listing.Value {
		last = max(last, entry.Time)
	}
	return last
}

func (a *Admin) read(t *inquiry.Task) {
	l := &a.ledger
	a.Listing = inquiry.Get(t, l, l.About(probe.Entries, a.Dir), parse.Entries)
	for _, name := range slices.Sorted(maps.Keys(a.Listing.Value)) {
		if a.Listing.Value[name].Kind == listing.Pipe { // git would wait on it for ever
			l.Unreadable(a.Dir+"/"+name+" is a FIFO", a.Listing.Answer)
			a.Listing.OK = false
		}
	}
	if a.Name == "" {
		return
	}
	a.gitdir = l.Read(t, a.Dir+"/gitdir").Value.Text
	if recorded := strings.TrimRight(a.gitdir, "\r\n"); recorded != "" {
		a.Recorded = paths.Join(a.Dir, strings.TrimSuffix(recorded, "/.git"))
	}
}

// checkTables keeps git from being asked where it could not read its refs: it
// would take them for absent, and every file for new.
func (a *Admin) checkTables(t *inquiry.Task, common string) {
	for _, dir := range slices.Compact([]string{common, a.Dir}) {
		if a.Listing.OK && !inquiry.Get(t, &a.ledger, a.ledger.About(probe.Entries, dir+"/reftable"), parse.Entries).OK {
			a.Listing.OK = false
		}
	}
}

// readRegistry lists worktrees/ itself: git worktree list omits broken registrations.
func (f *Forest) readRegistry(t *inquiry.Task) []*Admin {
	l := &f.Root.Found
	registry := inquiry.Get(t, l, l.About(probe.Entries, f.Common+"/worktrees"), parse.Entries)
	if len(registry.Value) > MaxSites+1 {
		overLimit(l, "there are more than 10,000 registrations", registry.Answer)
		f.full = true
		return nil
	}
	f.registry, f.registryKnown = f.Common+"/worktrees", registry.OK
	var admins []*Admin
	for _, name := range slices.Sorted(maps.Keys(registry.Value)) {
		if kind := registry.Value[name].Kind; name != "." && (kind == listing.Dir || kind == listing.Link) {
			a := &Admin{Name: name, Dir: f.registry + "/" + name, ledger: *f.Root.Ledger()}
			f.admins[name], admins = a, append(admins, a)
		}
	}
	return admins
}

// readHeads resolves every HEAD in one process. Under reftable HEAD is a stub and
// some operations leave no file, so git is asked for those too.
func (f *Forest) readHeads(t *inquiry.Task) {
	f.Heads = f.Root.Ledger()
	known := f.Known()
	t.Together(func(t *inquiry.Task) {
		for i, special := range f.ResolveHeads(t, f.Heads, false) {
			known[i].Admin.Special = special
		}
	}, func(t *inquiry.Task) {
		inquiry.Each(t, known, f.readBranch)
	}, func(t *inquiry.Task) {
		// The refs are listed before any working tree is read, and again after all are,
		// so that work which passes between the two is seen on one side or seen to move.
		if f.Root.Askable() {
			t.Prefetch(f.Root.Git().Question(probe.Refs))
		}
	})
}

// Reftable reports whether refs are kept in tables rather than files.
func (f *Forest) Reftable() bool {
	return strings.HasPrefix(f.Config.Value.Get("extensions", "", "refstorage"), "reftable")
}

// ResolveHeads returns the special refs of each known site, in order, or nothing if git refused.
func (f *Forest) ResolveHeads(t *inquiry.Task, l *inquiry.Ledger, again bool) []map[string]parse.Object {
	if !f.Root.Askable() {
		return nil
	}
	known := f.Known()
	var lines, names []string
	var owners []int
	for i, s := range known {
		for _, name := range []string{"HEAD", "MERGE_AUTOSTASH", "CHERRY_PICK_HEAD", "REVERT_HEAD"} {
			if name == "HEAD" || s.Admin.Has(name) || f.Reftable() {
				lines, names, owners = append(lines, s.Admin.Ref(name)), append(names, name), append(owners, i)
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
	if head.Value.Kind == listing.File && !f.Reftable() {
		if branch, ok := strings.CutPrefix(head.Value.Text, "ref:"); ok {
			s.Admin.Branch = strings.TrimSpace(branch)
		}
	} else if got := inquiry.Get(t, l, s.Git().Question(probe.Branch), parse.Lines, 1); len(got.Value) > 0 {
		s.Admin.Branch = got.Value[0]
	}
}

// Recheck makes the clone busy if a worktree came, went or moved during the
// reading, since its files may then have been in none of the places looked at.
func (f *Forest) Recheck(t *inquiry.Task) {
	if !f.registryKnown {
		return
	}
	l := &f.Root.Found
	q := l.About(probe.Entries, f.registry)
	q.Again = true
	now := inquiry.Get(t, l, q, parse.Entries)
	changed := false
	for name, entry := range now.Value {
		changed = changed || name != "." && entry.Kind == listing.Dir && f.admins[name] == nil
	}
	inquiry.Each(t, f.Known(), func(t *inquiry.Task, s *Site) {
		if s != f.Root && !s.Tree {
			q := s.Found.About(probe.Read, s.Admin.Dir+"/gitdir")
			q.Again = true
			if got := inquiry.Get(t, &s.Found, q, parse.One); got.OK && got.Value.Text != s.Admin.gitdir {
				s.Found.Add(Changed("its registration"), got.Answer)
			}
		}
	})
	if changed {
		l.Add(Changed("the list of worktrees"), now.Answer)
	}
}

// Changed returns the reason for something that did not hold still.
func Changed(what string) verdict.Reason {
	return verdict.Reason{
		Code: verdict.Busy, Summary: "changed during the reading",
		Message: what + " changed while the gate was reading", Hint: "run it again",
	}
}
