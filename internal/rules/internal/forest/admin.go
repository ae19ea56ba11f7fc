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

// An Admin is the git directory of one working tree, which has its HEAD and its index. That is .git
// for the main working tree, and the registration .git/worktrees/NAME for any other.
type Admin struct {
	// Name is the registration's name, and is empty for the main working tree. Dir is the git
	// directory's path.
	Name, Dir string
	// Recorded is the worktree's absolute path according to the registration's gitdir file, or
	// empty if that has none.
	Recorded string
	// Container is set when Recorded is not the worktree's path on this machine, as when it was
	// made in a container.
	Container bool
	// Dangling is set when git, run in the worktree, would not find this directory by following the
	// gitfile.
	Dangling bool
	// Listing has the entries of Dir.
	Listing inquiry.Got[map[string]parse.Entry]

	// Branch is the ref that HEAD is on, or empty if HEAD is detached.
	Branch string
	// Special has the objects that HEAD and the refs of a paused operation, such as REVERT_HEAD,
	// resolve to.
	Special map[string]parse.Object
	// HeadReadAgain has the second look at the HEAD file, if [Forest.ResolveHeads] took one.
	HeadReadAgain []probe.Answer

	ledger inquiry.Ledger
	// gitdir is the text of the registration's gitdir file, which [Forest.Recheck] reads again.
	gitdir string
}

// Has reports whether the git directory has an entry of this name.
func (a *Admin) Has(name string) bool {
	_, ok := a.Listing.Value[name]
	return ok
}

// Head returns the commit that HEAD names, or "" if it names none.
func (a *Admin) Head() string { return a.Special["HEAD"].ID }

// Ref returns the name by which the main working tree refers to one of this working tree's own
// refs. For the registration login, "HEAD" becomes "worktrees/login/HEAD".
func (a *Admin) Ref(name string) string {
	if a.Name == "" {
		return name
	}
	return "worktrees/" + a.Name + "/" + name
}

// LastActivity returns the time of the newest entry in the git directory, in Unix seconds.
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
		if a.Listing.Value[name].Kind == listing.Pipe { // git would block for ever on opening it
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

// checkReftables stops git from being asked about a working tree whose reftable directories cannot
// be listed. Git would take the refs for missing, and so would call every file new.
func (a *Admin) checkReftables(t *inquiry.Task, shared, own string) {
	for _, dir := range slices.Compact([]string{shared, own}) {
		if a.Listing.OK && !inquiry.Get(t, &a.ledger, a.ledger.About(probe.Entries, dir+"/reftable"), parse.Entries).OK {
			a.Listing.OK = false
		}
	}
}

// readRegistry returns the registrations. It lists .git/worktrees itself, because "git worktree
// list" leaves out the broken ones.
func (f *Forest) readRegistry(t *inquiry.Task) []*Admin {
	l := &f.Root.Found
	registry := inquiry.Get(t, l, l.About(probe.Entries, f.Common+"/worktrees"), parse.Entries)
	if len(registry.Value) > maxSites+1 {
		overLimit(l, "there are more than 10,000 registrations", registry.Answer)
		f.tooManyRegistrations = true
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
