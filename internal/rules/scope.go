package rules

import (
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/report"
)

// A scope selects the sites to judge.
type scope struct {
	covers func(*forest.Site) bool
	// searched are more working trees to look through, for the strays in them.
	searched []*forest.Site
	// shared adds the refs and the stash.
	shared bool
}

func everything(*forest.Site) bool { return true }

func (r *reading) scope() scope {
	f := r.forest
	switch {
	case r.Command == report.WorktreeCommand:
		return r.oneWorktree()
	case r.Command != report.RemovableCommand:
		return scope{covers: everything, shared: true}
	case len(r.named) == 0:
		linked := func(s *forest.Site) bool { return s != f.Root && !s.Vendored }
		return scope{covers: linked, searched: []*forest.Site{f.Root}}
	}
	return r.namedSites()
}

// oneWorktree covers the working tree in which the reading started.
func (r *reading) oneWorktree() scope {
	here := r.forest.Here()
	return scope{covers: func(s *forest.Site) bool {
		// A repository that was made inside the tree is its work. What lies in a place is another's.
		rel, inside := paths.Rel(here.Path, s.Path)
		_, inPlace := r.forest.FromPlace("/" + rel)
		return s == here || inside && s.Admin == nil && !inPlace && r.forest.Holder(paths.Dir(s.Path)) == here
	}}
}

// namedSites covers each named path and whatever is nested in it. Naming the clone names everything.
func (r *reading) namedSites() scope {
	f := r.forest
	var in scope
	named := map[string]bool{}
	for i := range r.named {
		n := &r.named[i]
		for _, s := range f.Known() {
			if !n.exists && s.Admin.Recorded == n.path {
				n.path = s.Path // git worktree list gives a container's path
			}
		}
		named[n.path] = true
		for dir := range paths.Upward(n.path) {
			if s := f.At(dir); s != nil && s.Tree {
				in.searched = append(in.searched, s)
				break
			}
		}
	}
	in.shared = named[f.Dir]
	in.covers = func(s *forest.Site) bool {
		if s == f.Root || in.shared {
			return in.shared
		}
		for dir := range paths.Upward(s.Path) {
			if named[dir] {
				return true
			}
		}
		return false
	}
	return in
}
