package forest

import (
	"maps"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// NestedClones splits a working tree's strays into independent clones, such as one made there with
// "git clone", and the others. Such a clone is judged like a submodule, because removing the site
// around it removes the clone too.
func (f *Forest) NestedClones(t *inquiry.Task, s *Site, strays []Stray) (clones []Clone, others []Stray) {
	if len(s.repositories) > maxDepth || len(strays) > maxSites {
		return nil, strays
	}
	isClone := map[string]bool{}
	inquiry.Each(t, strays, func(t *inquiry.Task, stray Stray) {
		// Skip a repository that is already being read further out. Two clones can each lie in a
		// worktree of the other, and reading them would never end.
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

// hasOwnGitDir reports whether dir/.git is a complete git directory that is not linked to another
// by a commondir file.
func hasOwnGitDir(t *inquiry.Task, l *inquiry.Ledger, dir string) bool {
	parts := l.Lookup(t, probe.Kinds, dir, ".git/HEAD", ".git/objects", ".git/refs", ".git/commondir")
	head, objects, refs, shared := parts.Value[0], parts.Value[1], parts.Value[2], parts.Value[3]
	return head.Kind == listing.File && objects.Kind == listing.Dir && refs.Kind != listing.Absent && shared.Kind == listing.Absent
}
