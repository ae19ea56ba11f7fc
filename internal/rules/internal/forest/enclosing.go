package forest

import (
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// Enclosing returns the outermost repository that c is a part of, as a submodule or a nested clone.
// If there is none, it returns c. Someone who has changed directory from app into the submodule
// app/lib is still working on app.
func Enclosing(t *inquiry.Task, c Clone, layout Layout) Clone {
	for c.Start == c.Dir && c.Dir != paths.Dir(c.Dir) {
		// The reasons in this ledger are dropped. A missing or broken repository above c is no
		// fault of c.
		l := &inquiry.Ledger{Site: c.found.Site}
		outer, found := Locate(t, l, Search{Layout: layout, Dir: paths.Dir(c.Dir)})
		if !found || !outer.encloses(t, l, c, layout) {
			break
		}
		c = outer
	}
	return c
}

// encloses reports whether inner is a part of the working tree of c that it lies in. It is in three
// cases:
//
//   - inner is a submodule, with its git directory under a modules directory of c;
//   - inner is a clone inside a linked worktree of c;
//   - inner is a clone inside the main working tree of c, which ignores it.
//
// A repository in a place, such as .worktrees, is never a part of the tree around it.
func (c *Clone) encloses(t *inquiry.Task, l *inquiry.Ledger, inner Clone, layout Layout) bool {
	rel, inside := paths.Rel(c.Start, inner.Dir)
	_, inPlace := layout.FromPlace("/" + rel)
	gitDir, inOuter := paths.Rel(c.Common, inner.Common)
	switch {
	case !inside || inPlace || c.Start == c.Common:
		return false
	case inOuter:
		return strings.Contains("/"+gitDir, "/modules/")
	case inner.Common != inner.Dir+"/.git":
		return false
	case c.Start != c.Dir: // a linked worktree is made for one task, and all that is in it belongs to that task
		return true
	}
	// A home directory that is a repository contains every project, but the projects are not parts
	// of it.
	if home := l.Lookup(t, probe.Resolve, "", "~/."); !home.OK || home.Value[0].Text == c.Dir {
		return false
	}
	const noneIgnored = 1
	q := inquiry.Git{GitDir: c.Common, WorkTree: c.Dir}.Question(probe.Ignores)
	q.Input = string(probe.ListOf("./" + rel))
	ignored := inquiry.Get(t, l, q, parse.Names, noneIgnored)
	return ignored.OK && len(ignored.Value) > 0
}
