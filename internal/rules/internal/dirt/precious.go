package dirt

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
)

// isPrecious matches a path and the directories above it. As in .gitignore, a
// glob without a slash matches a name at any depth.
func (w *tree) isPrecious(rel string) bool {
	return len(w.Precious) > 0 && (Precious(w.Precious, rel) ||
		w.forest.Super != nil && Precious(w.Precious, w.forest.Label+"/"+rel))
}

// Precious reports whether one of the globs matches rel or a directory above it.
func Precious(globs []string, rel string) bool {
	for _, glob := range globs {
		anchored := strings.Contains(glob, "/")
		for p := range paths.Upward(rel) {
			if !anchored {
				p = path.Base(p)
			}
			if doublestar.MatchUnvalidated(strings.TrimPrefix(glob, "/"), p) {
				return true
			}
		}
	}
	return false
}

// holdsPrecious looks inside another repository, whose files no status lists.
func (w *tree) holdsPrecious(t *inquiry.Task, dir string) bool {
	if len(w.Precious) == 0 {
		return false
	}
	return slices.ContainsFunc(w.walk(t, dir, "enter", "caches").Value, func(r listing.Record) bool {
		rel := within(dir, r.Text)
		return w.isPrecious(rel) || r.Kind == listing.Repo && w.holdsPrecious(t, rel)
	})
}
