package remotes

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
)

// These are reasons to distrust a repository on this machine.
const (
	unreadable  = "its directory could not be read"
	livesInside = "it lives inside this clone or one of its worktrees"
	borrowing   = "it borrows its objects from this clone"
	partial     = "it is a partial clone"
)

// distrustOfRepository says why the repository with this git directory would lack commits or files once
// the clone is deleted, or returns "". It is the test for both a local remote and the sibling bare
// repository.
func (c Clone) distrustOfRepository(t *inquiry.Task, l *inquiry.Ledger, gitDir string) string {
	if why := c.distrustOfPlace(t, l, gitDir); why != "" {
		return why
	}
	if c.borrows(t, l, gitDir+"/objects", 0) {
		return borrowing + c.orWiped()
	}
	// A shallow or partial repository lists refs whose history or files it lacks.
	switch shallow := l.Lookup(t, probe.Kinds, gitDir, "shallow"); {
	case !shallow.OK:
		return unreadable
	case shallow.Value[0].Kind != listing.Absent:
		return "it is shallow"
	case isPartial(t, l, gitDir):
		return partial
	}
	return ""
}

// distrustOfPlace says why a real path would be deleted together with the clone, or returns "". A bind
// mount, a second drive letter or another letter case gives one directory several paths, so it also
// compares the identities of the directories on disk.
func (c Clone) distrustOfPlace(t *inquiry.Task, l *inquiry.Ledger, where string) string {
	wiped := "it lies under " + words.Name(c.Wipe) + ", and would be wiped with it"
	switch {
	case c.isInside(where):
		return livesInside
	case c.Wipe != "" && paths.Within(c.Wipe, where):
		return wiped
	}
	dirs := c.directories()
	own, place := identify(t, l, dirs...), identify(t, l, where)
	if !own.OK || !place.OK {
		return unreadable
	}
	switch i := slices.IndexFunc(own.Value, place.Value[0].Within); {
	case i < 0:
		return ""
	case dirs[i] == c.Wipe:
		return wiped
	}
	return livesInside
}

// orWiped returns the end of the message about borrowed objects, for a reading with [Clone.Wipe].
func (c Clone) orWiped() string {
	if c.Wipe == "" {
		return ""
	}
	return ", or from elsewhere under " + words.Name(c.Wipe)
}

// directories returns the top directories of everything that is deleted with the clone.
func (c Clone) directories() []string {
	f := c.Forest
	dirs := []string{f.Dir, f.Common}
	for _, s := range f.Known() {
		if s.Exists && !paths.Within(f.Dir, s.Path) {
			dirs = append(dirs, s.Path)
		}
	}
	for _, dir := range c.Outer {
		if !slices.ContainsFunc(dirs, func(top string) bool { return paths.Within(top, dir) }) {
			dirs = append(dirs, dir)
		}
	}
	if c.Wipe != "" {
		dirs = append(dirs, c.Wipe)
	}
	return dirs
}

func identify(t *inquiry.Task, l *inquiry.Ledger, names ...string) inquiry.Got[[]parse.Identity] {
	q := l.About(probe.Identity, "")
	q.Input = string(probe.ListOf(names...))
	return inquiry.Get(t, l, q, parse.Identities(len(names)))
}

// isInside reports whether a path lies in the clone, in one of its worktrees or in [Clone.Outer]. It also
// recognizes the path that the clone has inside a container, if a worktree was registered from there.
func (c Clone) isInside(p string) bool {
	f := c.Forest
	if f.SiteAround(p) != nil || paths.Within(f.Common, p) || slices.ContainsFunc(c.Outer, func(dir string) bool { return paths.Within(dir, p) }) {
		return true
	}
	for _, s := range f.Known() {
		if s.Admin.Container {
			rel, _ := paths.Rel(f.Dir, s.Path)
			if paths.Within(strings.TrimSuffix(s.Admin.Recorded, "/"+rel), p) {
				return true
			}
		}
	}
	return false
}

// borrows reports whether an object directory depends on the clone: it lies inside the clone, or its
// info/alternates leads there, as after "git clone --shared". A directory that cannot be read is assumed
// to depend on the clone.
func (c Clone) borrows(t *inquiry.Task, l *inquiry.Ledger, objects string, depth int) bool {
	const gitsOwnLimit = 5
	found := l.Resolve(t, objects).Value
	if found.Kind == listing.Absent && depth == 0 {
		return false
	}
	if found.Kind == 0 || c.isInside(found.Text) || depth > gitsOwnLimit {
		return true
	}
	if c.distrustOfPlace(t, l, found.Text) != "" {
		return true
	}
	for line := range strings.Lines(l.Read(t, found.Text+"/info/alternates").Value.Text) {
		line = strings.Trim(line, "\"\r\n")
		if line != "" && line[0] != '#' && c.borrows(t, l, paths.From(found.Text, line), depth+1) {
			return true
		}
	}
	return false
}

func gitIn(l *inquiry.Ledger, gitDir string) inquiry.Git {
	return inquiry.Git{Site: l.Site, GitDir: gitDir, WorkTree: gitDir}
}

func isPartial(t *inquiry.Task, l *inquiry.Ledger, gitDir string) bool {
	return inquiry.Get(t, l, gitIn(l, gitDir).Question(probe.Config), parse.ReadConfig).Value.Partial()
}
