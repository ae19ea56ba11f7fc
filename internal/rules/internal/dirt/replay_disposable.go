package dirt

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
)

// findIgnoredDirs settles which directories with a disposable name are ignored.
func (w *firstRules) findIgnoredDirs(t *inquiry.Task) {
	w.ignoredDirs = map[string]bool{}
	var doubtful []string
	for _, entry := range w.Status.Value.Ignored {
		rel, isDir := strings.CutSuffix(entry, "/")
		for dir := range paths.Upward(rel) {
			switch {
			case !w.namedDisposable(dir):
			case dir != rel:
				doubtful = append(doubtful, dir)
			case isDir:
				w.ignoredDirs[dir] = true
			}
		}
	}
	for _, dir := range w.ignoresAnyFile(t, doubtful) {
		w.ignoredDirs[dir] = true
	}
}

// disposableDir returns the directory at or above rel whose ignored content is disposable, if any.
func (w *firstRules) disposableDir(rel string) string {
	for dir := range paths.Upward(rel) {
		if w.ignoredDirs[dir] || w.caches[dir] {
			return dir
		}
	}
	return ""
}

// disposableFile returns the path under which a file is set aside, or "" if it is not disposable.
func (w *firstRules) disposableFile(rel string, kind listing.Kind, c class) string {
	switch {
	case w.isPrecious(rel):
		return ""
	case kind == listing.File && rel == sessionMarker, kind == listing.Link && w.namedDisposable(rel):
		return rel
	case c != ignored:
		return ""
	}
	dir := w.disposableDir(rel[:max(0, strings.LastIndexByte(rel, '/'))])
	if dir == "" && (kind == listing.Link || slices.Contains(litter, path.Base(rel))) {
		return rel
	}
	return dir
}

// noteBytecode marks each __pycache__ of a walk that holds nothing but .pyc files.
func (w *firstRules) noteBytecode(dir string, walk []listing.Record) {
	const bytecode = "__pycache__"
	pure := map[string]bool{}
	for _, r := range walk {
		if !strings.Contains(dir, bytecode) && !strings.Contains(r.Text, bytecode) {
			continue
		}
		rel := within(dir, r.Text)
		if parent := path.Dir(rel); pure[parent] && (r.Kind != listing.File || path.Ext(rel) != ".pyc") {
			pure[parent] = false
		}
		if r.Kind == listing.Dir && path.Base(rel) == bytecode {
			pure[rel] = true
		}
	}
	maps.Copy(w.caches, pure)
}

// mustSearch reports whether a disposable directory could hide something that is asked about.
func (w *firstRules) mustSearch(dir string) bool {
	// Status lists a directory as untracked, and no more, when any file in it is not ignored.
	notAllIgnored := slices.ContainsFunc(w.Status.Value.Untracked, func(entry string) bool {
		entry = strings.TrimSuffix(entry, "/")
		return paths.Within(entry, dir) || paths.Within(dir, entry)
	})
	return notAllIgnored || w.Deep || w.forest.Unplaced || len(w.Precious) > 0 ||
		slices.ContainsFunc(w.forest.Places, func(place string) bool { return paths.Within(dir, place) })
}
