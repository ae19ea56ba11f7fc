package remotes

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// This file has the tests of independence under the first version of the rules. Only a replay uses them.

func (c Clone) firstDistrustOfRemote(t *inquiry.Task, l *inquiry.Ledger, m *Remote) string {
	for _, address := range m.URLs {
		if why := c.firstDistrustOfURL(t, l, m, address); why != "" {
			return why
		}
	}
	return ""
}

func (c Clone) firstDistrustOfURL(t *inquiry.Task, l *inquiry.Ledger, m *Remote, address string) string {
	dir, local := firstLocalPath(address)
	if !local {
		return ""
	}
	if !strings.HasPrefix(dir, "~") {
		dir = paths.From(c.Forest.Dir, dir)
	}
	found := l.Resolve(t, dir)
	if found.OK && found.Value.Kind == listing.Absent {
		// Git tries the name with this ending too.
		if other := l.Resolve(t, dir+".git"); other.Value.Kind != listing.Absent {
			found = other
		}
	}
	switch where := found.Value.Text; {
	case !found.OK:
		return unreadable
	case c.isInside(where):
		return livesInside
	case found.Value.Kind == listing.Dir && (c.borrows(t, l, where+"/objects", 0) || c.borrows(t, l, where+"/.git/objects", 0)):
		return borrowing
	case found.Value.Kind == listing.Absent:
		c.noteAbsent(m, where)
	}
	return ""
}

func firstLocalPath(address string) (string, bool) {
	if rest, ok := strings.CutPrefix(address, "file://"); ok {
		if drive := strings.TrimPrefix(rest, "/"); !strings.HasPrefix(drive, "/") && paths.IsAbs(drive) {
			return drive, true
		}
		return rest[max(0, strings.IndexByte(rest, '/')):], true
	}
	before, _, _ := strings.Cut(address, "/")
	return address, paths.IsAbs(address) || !strings.Contains(before, ":")
}

func (c Clone) firstDistrustOfBare(t *inquiry.Task, l *inquiry.Ledger, dir string) string {
	if c.isInside(dir) {
		return "it is part of this clone"
	}
	if c.borrows(t, l, dir+"/objects", 0) {
		return borrowing
	}
	marks := l.Lookup(t, probe.Kinds, dir, "shallow", "commondir").Value
	if slices.ContainsFunc(marks, func(mark listing.Record) bool { return mark.Kind != listing.Absent }) {
		return "it is shallow, or a worktree's git directory"
	}
	t.Prefetch(gitIn(l, dir).Question(probe.Config), gitIn(l, dir).Question(probe.Refs))
	if isPartial(t, l, dir) {
		return partial
	}
	return ""
}
