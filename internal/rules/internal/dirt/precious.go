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

// isPrecious reports whether a --precious glob matches rel. In a submodule, a glob may also start
// at the top of the superproject: in the submodule lib, "lib/data" matches "data/a.csv".
func (w *tree) isPrecious(rel string) bool {
	return len(w.Precious) > 0 && (Precious(w.Precious, rel) ||
		w.forest.Super != nil && Precious(w.Precious, w.forest.PathInSuperproject()+"/"+rel))
}

// Precious reports whether one of the globs matches rel or a directory above it. As in .gitignore,
// a glob without a slash matches a name at any depth: "data" matches "a/data/b.csv", and "/data"
// does not.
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

// containsPrecious reports whether the repository at dir contains a precious path. It walks the
// directory, because the status does not list the files of another repository.
func (w *tree) containsPrecious(t *inquiry.Task, dir string) bool {
	if len(w.Precious) == 0 {
		return false
	}
	return slices.ContainsFunc(w.walk(t, dir, "enter", "caches").Value, func(r listing.Record) bool {
		rel := joinRel(dir, r.Text)
		return w.isPrecious(rel) || r.Kind == listing.Repo && w.containsPrecious(t, rel)
	})
}
