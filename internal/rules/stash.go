package rules

import (
	"cmp"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
)

// ownStash returns the test of whether a stash entry counts for the one worktree
// that is read, or nil if none does.
//
// All worktrees share one stash, and git notes only the branch that an entry was made
// on. So a new entry counts, unless another worktree has that branch checked out. The
// old ones are all listed, for the baseline to waive and for the next one to know.
func (r *reading) ownStash() func(parse.ReflogEntry) bool {
	if !r.OwnStash {
		return nil
	}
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

// stashName is what git's messages call the branch of a site.
func stashName(s *forest.Site) string {
	if s.Admin == nil {
		return ""
	}
	return cmp.Or(strings.TrimPrefix(s.Admin.Branch, "refs/heads/"), "(no branch)")
}
