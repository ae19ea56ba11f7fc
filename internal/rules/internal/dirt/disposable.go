package dirt

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/words"
)

var litter = forest.Litter()

// couldBeDisposable reports whether a directory's name alone would make it disposable:
// it sits beside tracked files, and holds none but placeholders.
func (w *tree) couldBeDisposable(dir string) bool {
	return w.index.known && w.index.tracks(path.Dir(dir)) && !w.index.dirs[dir]
}

func (w *tree) namedDisposable(dir string) bool {
	name := path.Base(dir)
	return (slices.Contains(alwaysDisposable, name) || slices.Contains(w.Disposable, name)) && w.couldBeDisposable(dir)
}

// alwaysDisposable are the names of directories that need no marker.
var alwaysDisposable = []string{"node_modules", "dist", "coverage"}

// An authority is who calls something disposable. A higher one is trusted further.
type authority int

const (
	nobody authority = iota
	// byConfig is a file that came with the repository, and that the user may never have read.
	byConfig
	byFlag
	builtIn
)

// A Use says what came of one value of --disposable.
type Use struct {
	Matched bool
	// Miss says why a path that it fits is not disposable all the same.
	Miss string
}

// fits reports whether a value of --disposable fits a path. As in .gitignore, one
// without a slash is for a name at any depth.
func fits(value, rel string) bool {
	if !strings.Contains(value, "/") {
		rel = path.Base(rel)
	}
	return value == rel || doublestar.MatchUnvalidated(strings.TrimPrefix(value, "/"), rel)
}

func isPlainName(value string) bool { return !strings.ContainsAny(value, "/*?[{") }

// calledDisposable returns the highest authority whose value fits a path, of those values for which obstacle finds none.
func (w *tree) calledDisposable(rel string, obstacle func(value string) string) authority {
	highest := nobody
	for _, value := range w.Disposable {
		if !fits(value, rel) {
			continue
		}
		use, why := w.Uses[value], obstacle(value)
		switch {
		case why == "" && slices.Contains(w.ByFlag, value):
			use.Matched, highest = true, byFlag
		case why == "":
			use.Matched, highest = true, max(highest, byConfig)
		case use.Miss == "":
			use.Miss = words.Name(rel) + " " + why
		}
		w.Uses[value] = use
	}
	return highest
}

// dirCalledDisposable is for a directory that holds no tracked file.
func (w *tree) dirCalledDisposable(dir string, isIgnored bool) authority {
	by := w.calledDisposable(dir, func(value string) string {
		switch {
		case !isIgnored:
			return "is not ignored"
		case !strings.Contains(value, "/") && !w.couldBeDisposable(dir):
			return "is not beside tracked files, so only its whole path would count"
		}
		return ""
	})
	if isIgnored && slices.Contains(alwaysDisposable, path.Base(dir)) && w.couldBeDisposable(dir) {
		return builtIn
	}
	return by
}

// fileCalledDisposable is for an ignored file. A plain name is a directory's: a script named build is not output.
func (w *tree) fileCalledDisposable(rel string) authority {
	return w.calledDisposable(rel, func(value string) string {
		if isPlainName(value) {
			return "is a file, and a plain name is for directories: write " + words.Command("**/"+value)
		}
		return ""
	})
}

// noteTrackedDisposables explains the values that name a directory with tracked files.
func (w *tree) noteTrackedDisposables() {
	if len(w.Disposable) == 0 {
		return
	}
	for _, dir := range slices.Sorted(maps.Keys(w.index.dirs)) {
		if w.index.dirs[dir] {
			w.calledDisposable(dir, func(string) string { return "holds tracked files" })
		}
	}
}

func (w *tree) setAside(rel string) {
	if last := len(w.found.setAside) - 1; last < 0 || w.found.setAside[last] != rel {
		w.found.setAside = append(w.found.setAside, rel)
	}
}
