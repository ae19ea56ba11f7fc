package survey

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/rules/internal/checkpoints"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
)

// proveByCheckpoints clears the uncommitted files that a checkpoint on a remote already has.
// For example, an edit that was pushed by save is not at risk until the file changes again.
// It needs the answers about both files and commits, and must run before they are checked again.
func (s *Result) proveByCheckpoints(t *inquiry.Task) {
	dirty := slices.DeleteFunc(s.Forest.Known(), func(site *forest.Site) bool {
		return s.Commits.Sites[site] == nil || s.Files[site].Work.Files == 0
	})
	if len(dirty) == 0 {
		return
	}
	list := checkpoints.Find(t, s.Forest, s.Commits)
	if len(list) == 0 {
		return
	}
	inquiry.Each(t, dirty, func(t *inquiry.Task, site *forest.Site) {
		shown, on := list.Prove(t, site, s.Files[site])
		if len(shown.Has)+len(shown.Filtered) > 0 {
			s.Files[site] = s.Files[site].WithCheckpoint(shown)
			s.Commits.RestOn(site, on)
		}
	})
}
