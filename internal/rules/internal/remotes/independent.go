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

// Why a repository on this disk is distrusted.
const (
	unreadable  = "its directory could not be read"
	livesInside = "it lives inside this clone or one of its worktrees"
	borrowing   = "it borrows its objects from this clone"
	partial     = "it is a partial clone"
)

// distrustOfRepository is the one test of independence, for a local remote and for the sibling bare.
// It says why the repository with this git directory would not have all its commits without the clone.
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

// distrustOfPlace says why a real path would go together with the clone. A bind mount, a second
// drive letter or another letter case spell the same directory differently, so identities are compared too.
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

func (c Clone) orWiped() string {
	if c.Wipe == "" {
		return ""
	}
	return ", or from elsewhere under " + words.Name(c.Wipe)
}

// directories returns the tops of all that goes when the clone does.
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

// isInside reports whether a path lies in what is being judged, by its name here or in a container.
func (c Clone) isInside(p string) bool {
	f := c.Forest
	if f.Holder(p) != nil || paths.Within(f.Common, p) || slices.ContainsFunc(c.Outer, func(dir string) bool { return paths.Within(dir, p) }) {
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

// borrows reports whether an object directory is, or has an alternate, inside the clone.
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
