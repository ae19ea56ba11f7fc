package forest

import (
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// Enclosing returns the repository whose working tree a submodule or a nested clone
// is part of, at any depth, and otherwise the repository itself. Someone who has
// stepped into one of those is still at work in the tree around it.
func Enclosing(t *inquiry.Task, c Clone, layout Layout) Clone {
	for c.Start == c.Dir && c.Dir != paths.Dir(c.Dir) {
		// Finding nothing above, or something broken, is no fault of the repository that was found.
		l := &inquiry.Ledger{Site: c.found.Site}
		outer, found := Locate(t, l, Search{Layout: layout, Dir: paths.Dir(c.Dir)})
		if !found || !outer.encloses(t, l, c, layout) {
			break
		}
		c = outer
	}
	return c
}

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
	case c.Start != c.Dir: // a linked worktree is one task's, with all that is in it
		return true
	}
	// A home directory under git has every project inside it, and is part of none.
	if home := l.Lookup(t, probe.Resolve, "", "~/."); !home.OK || home.Value[0].Text == c.Dir {
		return false
	}
	const noneIgnored = 1
	q := inquiry.Git{GitDir: c.Common, WorkTree: c.Dir}.Question(probe.Ignores)
	q.Input = string(probe.ListOf("./" + rel))
	ignored := inquiry.Get(t, l, q, parse.Names, noneIgnored)
	return ignored.OK && len(ignored.Value) > 0
}
