package rules

import (
	"cmp"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/survey"
	"github.com/converge-gate/converge-gate/report"
)

// askedScope returns the sites that the command is about. For check that is the whole clone, and for
// removable it is the named worktrees or, if none is named, every linked worktree.
func (r *reading) askedScope() survey.Scope {
	f := r.forest
	switch {
	case r.Command == report.WorktreeCommand:
		return r.oneWorktree()
	case r.Command != report.RemovableCommand:
		return survey.Everything()
	case len(r.named) == 0:
		linked := func(s *forest.Site) bool { return s != f.Root && !s.Vendored }
		return survey.Scope{Covers: linked, Searched: []*forest.Site{f.Root}}
	}
	return r.namedSites()
}

// oneWorktree covers the working tree in which the reading started.
func (r *reading) oneWorktree() survey.Scope {
	here := r.forest.Here()
	return survey.Scope{Covers: func(s *forest.Site) bool {
		// A repository that was made inside this worktree, as by git init tools/, is part of its work.
		// A directory in a place for worktrees, such as .worktrees/other, is somebody else's.
		rel, inside := paths.Rel(here.Path, s.Path)
		_, inPlace := r.forest.FromPlace("/" + rel)
		return s == here || inside && s.Admin == nil && !inPlace && r.forest.SiteAround(paths.Dir(s.Path)) == here
	}}
}

// namedSites covers each named path and the sites nested in it. Naming the clone covers everything.
func (r *reading) namedSites() survey.Scope {
	f := r.forest
	var in survey.Scope
	named := map[string]bool{}
	for i := range r.named {
		n := &r.named[i]
		for _, s := range f.Known() {
			if !n.exists && s.Admin.Recorded == n.path {
				n.path = s.Path // The user copied the path from git worktree list, which may show a container's path.
			}
		}
		named[n.path] = true
		for dir := range paths.Upward(n.path) {
			if s := f.At(dir); s != nil && s.Tree {
				in.Searched = append(in.Searched, s)
				break
			}
		}
	}
	in.Shared = named[f.Dir]
	in.Covers = func(s *forest.Site) bool {
		if s == f.Root || in.Shared {
			return in.Shared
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

// scopeToRead returns the sites to survey, which the purpose may make more or fewer than those asked about.
func (r *reading) scopeToRead(asked survey.Scope) survey.Scope {
	in := asked
	switch {
	case r.Purpose.Clean:
		// Whether one worktree may be removed depends on those that stay, and on the branches.
		in = survey.Everything()
	case r.Purpose.Trash:
		in = survey.Scope{Covers: func(s *forest.Site) bool { return s == r.forest.Root }, Shared: true}
	}
	in.Alone = r.Command == report.WorktreeCommand
	if r.OwnStash {
		in.OwnStash = r.ownStash()
	}
	return in
}

// staysInAnyCase returns the test for the working trees that clean reads but cannot remove: the main one,
// and the worktrees that were not asked about. A submodule is never among them.
func (r *reading) staysInAnyCase(asked survey.Scope) func(*forest.Site) bool {
	stays := map[*forest.Site]bool{}
	for _, s := range r.forest.Sites {
		stays[s] = s == r.forest.Root || !asked.Covers(s)
	}
	return func(s *forest.Site) bool { return stays[s] }
}

// ownStash returns the test of whether a stash entry counts against the one worktree that is read.
//
// All worktrees share one stash, and git records only the branch that an entry was made on.
// So a new entry "WIP on login" counts, unless another worktree has login checked out. Entries that
// the baseline already had are all listed: this baseline waives them, and the next must know them.
func (r *reading) ownStash() func(parse.ReflogEntry) bool {
	elsewhere := map[string]bool{}
	for _, s := range r.forest.Known() {
		elsewhere[stashName(s)] = true
	}
	delete(elsewhere, stashName(r.forest.Here()))
	return func(entry parse.ReflogEntry) bool {
		branch := entry.StashedOn()
		return r.Since.Source == "" || r.waivers.baseline.HadStash(entry.ID) || branch == "" || !elsewhere[branch]
	}
}

// stashName returns the name that git's stash messages give to a site's branch.
func stashName(s *forest.Site) string {
	if s.Admin == nil {
		return ""
	}
	return cmp.Or(strings.TrimPrefix(s.Admin.Branch, "refs/heads/"), "(no branch)")
}
