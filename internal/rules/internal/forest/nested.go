package forest

import (
	"maps"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// NestedClones picks the independent clones out of a working tree's strays, and
// returns the other strays too. Such a clone is judged as a submodule is, since it
// goes wherever the site around it goes.
func (f *Forest) NestedClones(t *inquiry.Task, s *Site, strays []Stray) (clones []Clone, others []Stray) {
	if len(s.repositories) > MaxDepth || len(strays) > MaxSites {
		return nil, strays
	}
	isClone := map[string]bool{}
	inquiry.Each(t, strays, func(t *inquiry.Task, stray Stray) {
		// Two clones can each have a worktree around the other, which would never end.
		if stray.MayBeClone && !stray.Vendored && f.At(stray.Path) == nil && !slices.Contains(s.repositories, stray.Path+"/.git") {
			isClone[stray.Path] = hasOwnGitDir(t, &s.Found, stray.Path)
		}
	})
	for _, dir := range slices.Sorted(maps.Keys(isClone)) {
		if isClone[dir] {
			rel, _ := paths.Rel(s.Path, dir)
			c := submodule(s, rel, dir, dir+"/.git")
			c.Nested = true
			clones = append(clones, c)
		}
	}
	return clones, slices.DeleteFunc(strays, func(stray Stray) bool { return isClone[stray.Path] })
}

// hasOwnGitDir reports whether dir's .git is a whole repository, and no way into another.
func hasOwnGitDir(t *inquiry.Task, l *inquiry.Ledger, dir string) bool {
	parts := l.Lookup(t, probe.Kinds, dir, ".git/HEAD", ".git/objects", ".git/refs", ".git/commondir")
	head, objects, refs, shared := parts.Value[0], parts.Value[1], parts.Value[2], parts.Value[3]
	return head.Kind == listing.File && objects.Kind == listing.Dir && refs.Kind != listing.Absent && shared.Kind == listing.Absent
}
