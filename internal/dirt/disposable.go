package dirt

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/listing"
	"github.com/converge-gate/converge-gate/internal/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/probe"
)

// litter is what file managers leave behind.
var litter = []string{".DS_Store", "Thumbs.db"}

// couldBeDisposable reports whether a directory's name alone would make it disposable:
// it sits beside tracked files, and holds none but placeholders.
func (w *tree) couldBeDisposable(dir string) bool {
	return w.index.known && w.index.tracks(path.Dir(dir)) && !w.index.dirs[dir]
}

func (w *tree) namedDisposable(dir string) bool {
	return slices.Contains(w.Disposable, path.Base(dir)) && w.couldBeDisposable(dir)
}

// findIgnoredDirs settles which directories with a disposable name are ignored.
// Under "dist/*" status lists only the children, just as it would for one
// ignored secret in a directory that is not ignored; so git is asked whether it
// would ignore any file there.
func (w *tree) findIgnoredDirs(t *inquiry.Task) {
	const anyFile = "/converge-gate-any-file"
	w.ignoredDirs = map[string]bool{}
	doubtful := map[string]bool{}
	for _, entry := range w.Status.Value.Ignored {
		rel, isDir := strings.CutSuffix(entry, "/")
		for dir := range paths.Upward(rel) {
			switch {
			case !w.namedDisposable(dir):
			case dir != rel:
				doubtful["./"+dir+anyFile] = true
			case isDir:
				w.ignoredDirs[dir] = true
			}
		}
	}
	if len(doubtful) == 0 {
		return
	}
	const noneIgnored = 1
	q := w.question(probe.Ignores, probe.ListOf(slices.Sorted(maps.Keys(doubtful))...))
	if got := inquiry.Get(t, w.Ledger, q, parse.Names, noneIgnored); got.OK {
		for _, name := range got.Value {
			w.ignoredDirs[strings.TrimSuffix(strings.TrimPrefix(name, "./"), anyFile)] = true
		}
	}
}

// disposableDir returns the directory at or above rel whose ignored content is disposable, if any.
func (w *tree) disposableDir(rel string) string {
	for dir := range paths.Upward(rel) {
		if w.ignoredDirs[dir] || w.caches[dir] {
			return dir
		}
	}
	return ""
}

// disposableFile returns the path under which a file is set aside, or "" if it is not disposable.
func (w *tree) disposableFile(rel string, kind listing.Kind, c class) string {
	switch {
	case w.isPrecious(rel):
		return ""
	case kind == listing.File && rel == ".qwen-session", kind == listing.Link && w.namedDisposable(rel):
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
func (w *tree) noteBytecode(dir string, walk []listing.Record) {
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
func (w *tree) mustSearch(dir string) bool {
	// Status lists a directory as untracked, and no more, when any file in it is not ignored.
	notAllIgnored := slices.ContainsFunc(w.Status.Value.Untracked, func(entry string) bool {
		entry = strings.TrimSuffix(entry, "/")
		return paths.Within(entry, dir) || paths.Within(dir, entry)
	})
	return notAllIgnored || w.Deep || w.forest.Unplaced || len(w.Precious) > 0 ||
		slices.ContainsFunc(w.forest.Places, func(place string) bool { return paths.Within(dir, place) })
}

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
	return slices.ContainsFunc(w.Walk(t, w.abs(dir), "enter", "caches").Value, func(r listing.Record) bool {
		rel := within(dir, r.Text)
		return w.isPrecious(rel) || r.Kind == listing.Repo && w.holdsPrecious(t, rel)
	})
}

// dropCopies sets aside a linked worktree's ignored files that equal the main
// working tree's. It goes entry by entry, and stops at an entry's first difference.
func (w *tree) dropCopies(t *inquiry.Task) {
	groups := w.found.ignoredFiles
	entries := slices.Sorted(maps.Keys(groups))
	inMain := inquiry.Got[[]listing.Record]{Value: make([]listing.Record, len(entries))}
	if w.site != w.forest.Root && w.forest.Root.Tree {
		inMain = w.Lookup(t, probe.Kinds, w.forest.Dir, entries...)
	}
	comparable := map[string]bool{}
	for i, r := range inMain.Value {
		comparable[entries[i]] = r.Kind == listing.File || r.Kind == listing.Dir
	}
	inquiry.Each(t, entries, func(t *inquiry.Task, entry string) {
		files := groups[entry].paths
		if comparable[entry] {
			files = files[w.countCopies(t, files):]
		}
		if len(files) == 0 {
			w.found.setAside = append(w.found.setAside, entry+" (as in the main working tree)")
			return
		}
		found := item{path: entry, files: len(files)}
		if files[0] != entry {
			if found.path += "/"; len(files) == 1 {
				found.path = files[0]
			}
		}
		w.found.ignored.add(found, w.Status.Answer, groups[entry].from)
		w.found.ignoredEntries = append(w.found.ignoredEntries, files[0])
	})
}

// countCopies counts the leading files that equal the main working tree's. A
// file there that is really another site's does not count: both could be removed.
func (w *tree) countCopies(t *inquiry.Task, names []string) int {
	if i := slices.IndexFunc(names, func(rel string) bool { return w.forest.Holder(paths.From(w.forest.Dir, rel)) != w.forest.Root }); i >= 0 {
		names = names[:i]
	}
	q := w.About(probe.Same, w.site.Path, w.forest.Dir)
	q.Input = string(probe.ListOf(names...))
	got := w.List(t, q)
	copies := 0
	for got.OK && copies < min(len(names), len(got.Value)) && got.Value[copies].Text == "same" {
		copies++
	}
	return copies
}

func (w *tree) setAside(rel string) {
	if last := len(w.found.setAside) - 1; last < 0 || w.found.setAside[last] != rel {
		w.found.setAside = append(w.found.setAside, rel)
	}
}
