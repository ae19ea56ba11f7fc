package rules

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/rules/internal/checkpoints"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
)

// proveByCheckpoints runs once the files and the commits were asked about, and before the second look.
func (r *reading) proveByCheckpoints(t *inquiry.Task, s *survey) {
	dirty := slices.DeleteFunc(s.forest.Known(), func(site *forest.Site) bool {
		return s.commits.Sites[site] == nil || s.files[site].Work.Files == 0
	})
	if len(dirty) == 0 {
		return
	}
	list := checkpoints.Find(t, s.forest, s.commits)
	if len(list) == 0 {
		return
	}
	inquiry.Each(t, dirty, func(t *inquiry.Task, site *forest.Site) {
		shown, on := list.Prove(t, site, s.files[site])
		if len(shown.Has)+len(shown.Filtered) > 0 {
			s.files[site] = s.files[site].WithCheckpoint(shown)
			s.commits.RestOn(site, on)
		}
	})
}
