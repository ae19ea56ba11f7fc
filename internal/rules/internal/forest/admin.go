package forest

import (
	"maps"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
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
func (a *Admin) checkTables(t *inquiry.Task, shared, own string) {
	for _, dir := range slices.Compact([]string{shared, own}) {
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
			f.admins[name] = a
			admins = append(admins, a)
		}
	}
	return admins
}
