package dirt

import (
	"path"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/forest"
	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/probe"
)

// A class is what status says of a path that is not tracked.
type class int

const (
	unlisted class = iota
	untracked
	ignored
)

// classOf returns the class of the nearest entry of the status at or above rel, and that entry.
func (w *tree) classOf(rel string) (class, string) {
	for p := range paths.Upward(rel) {
		if c := w.entries[p]; c != unlisted {
			return c, p
		}
	}
	return unlisted, ""
}

func (w *tree) isIgnored(rel string) bool {
	c, _ := w.classOf(rel)
	return c == ignored
}

// judgeUntracked accounts for everything that is not tracked. The file system
// says what is there, and status says which of it is ignored.
func (w *tree) judgeUntracked(t *inquiry.Task, frontier []string) {
	w.entries, w.caches, w.found.ignoredFiles = map[string]class{}, map[string]bool{}, map[string]*ignoredFiles{}
	roots := map[string]bool{}
	for _, dir := range frontier {
		roots[dir] = true
	}
	var loose []string
	for c, entries := range [][]string{untracked: w.Status.Value.Untracked, ignored: w.Status.Value.Ignored} {
		for _, entry := range entries {
			rel, isDir := strings.CutSuffix(entry, "/")
			switch w.entries[rel] = class(c); {
			case covered(roots, rel):
			case isDir:
				roots[rel], frontier = true, append(frontier, rel)
			default:
				loose = append(loose, rel)
			}
		}
	}
	w.findIgnoredDirs(t)
	t.Together(func(t *inquiry.Task) { w.judgeFiles(t, loose) }, func(t *inquiry.Task) {
		inquiry.Each(t, frontier, w.judgeDir)
	})
	w.dropCopies(t)
}

func covered(dirs map[string]bool, rel string) bool {
	for p := range paths.Upward(rel) {
		if dirs[p] {
			return true
		}
	}
	return false
}

func (w *tree) judgeFiles(t *inquiry.Task, files []string) {
	kinds := w.Lookup(t, probe.Kinds, w.site.Path, files...)
	for i, r := range kinds.Value {
		// Whatever status listed stays reported, even if it has gone or changed since.
		if r.Kind != listing.Link {
			r.Kind = listing.File
		}
		w.judgeFile(files[i], r.Kind, kinds.Answer)
	}
}

func (w *tree) judgeFile(rel string, kind listing.Kind, from probe.Answer) {
	c, entry := w.classOf(rel)
	switch disposable := w.disposableFile(rel, kind, c); {
	case kind == listing.Link && w.isPlace(path.Dir(rel)):
		w.stray(rel)
	case c == unlisted && !w.Status.OK: // the refusal is the reason
	case c == ignored && w.isPrecious(rel):
		w.found.precious.add(item{path: rel}, w.Status.Answer, from)
	case disposable != "":
		w.setAside(disposable)
		w.skip(rel)
	case c == ignored:
		if w.found.ignoredFiles[entry] == nil {
			w.found.ignoredFiles[entry] = &ignoredFiles{from: from}
		}
		w.found.ignoredFiles[entry].paths = append(w.found.ignoredFiles[entry].paths, rel)
	default:
		w.found.uncommitted.add(item{path: rel}, w.Status.Answer, from)
	}
}

// judgeDir accounts for a directory that holds no tracked file.
func (w *tree) judgeDir(t *inquiry.Task, dir string) {
	switch {
	case w.isWorktree(dir):
		w.skip(dir)
	case w.index.gitlinks[dir]:
		w.judgeGitlink(t, dir)
	case w.isPlace(path.Dir(dir)):
		w.stray(dir)
	case w.disposableDir(dir) != "" && !w.mustSearch(dir):
		if top := w.Walk(t, w.abs(dir), "top").Value; len(top) == 1 && top[0].Kind == listing.Repo {
			w.stray(dir)
			return
		}
		w.setAside(w.disposableDir(dir))
	default:
		w.judgeWalk(t, dir)
	}
}

// judgeWalk accounts for everything under dir.
func (w *tree) judgeWalk(t *inquiry.Task, dir string, args ...string) {
	walk := w.Walk(t, w.abs(dir), args...)
	if c, entry := w.classOf(dir); !walk.OK && c == untracked {
		w.found.uncommitted.add(item{path: entry + "/"}, w.Status.Answer)
	}
	w.noteBytecode(dir, walk.Value)
	var caches []string
	inStray := ""
	for _, r := range walk.Value {
		rel := within(dir, r.Text)
		if inStray != "" && paths.Within(inStray, rel) {
			continue
		}
		switch r.Kind {
		case listing.File, listing.Link:
			w.judgeFile(rel, r.Kind, walk.Answer)
		case listing.Repo:
			if w.vendored(rel) && w.holdsPrecious(t, rel) {
				w.Strays = append(w.Strays, forest.Stray{Path: w.abs(rel)})
			} else {
				w.stray(rel)
			}
		case listing.Dir, listing.Cache:
			if w.isPlace(path.Dir(rel)) {
				w.stray(rel)
				inStray = rel
			} else if r.Kind == listing.Cache {
				caches = append(caches, rel)
			}
		}
	}
	inquiry.Each(t, caches, w.judgeCache)
}

func within(dir, rel string) string {
	if rel == "." {
		return dir
	}
	return dir + "/" + rel
}

// judgeCache accounts for a directory that has a valid CACHEDIR.TAG. One that
// ignores itself, as many do, is not listed by status, but its tag is.
func (w *tree) judgeCache(t *inquiry.Task, dir string) {
	isIgnored := w.isIgnored(dir) || w.isIgnored(dir+"/CACHEDIR.TAG")
	w.caches[dir] = isIgnored
	if !isIgnored || w.mustSearch(dir) {
		w.judgeWalk(t, dir, "caches")
		return
	}
	w.setAside(dir)
}

// judgeGitlink finds a submodule's .git, or else the files that git does not
// show in a submodule that is not checked out.
func (w *tree) judgeGitlink(t *inquiry.Task, dir string) {
	walk := w.Walk(t, w.abs(dir), "caches")
	for _, r := range walk.Value {
		switch rel := within(dir, r.Text); {
		case r.Kind == listing.Repo && rel == dir:
			w.Submodules = append(w.Submodules, dir)
		case r.Kind == listing.Repo:
			w.Strays = append(w.Strays, forest.Stray{Path: w.abs(rel)})
		case r.Kind == listing.File, r.Kind == listing.Link:
			w.found.inGitlinks.add(item{path: rel}, walk.Answer)
		}
	}
}

func (w *tree) isWorktree(rel string) bool {
	s := w.forest.At(w.abs(rel))
	return s != nil && s.Tree
}

func (w *tree) isPlace(dir string) bool { return slices.Contains(w.forest.Places, dir) }

func (w *tree) vendored(rel string) bool {
	inPlace := slices.ContainsFunc(w.forest.Places, func(place string) bool { return paths.Within(place, rel) })
	return w.site.Main && w.isIgnored(rel) && !inPlace && !w.isWorktree(rel)
}

// stray hands a directory over to the first question.
func (w *tree) stray(rel string) {
	w.skip(rel)
	s := forest.Stray{Path: w.abs(rel), Vendored: w.vendored(rel)}
	if w.isIgnored(rel) && len(w.Precious) == 0 {
		s.Litter = litter
	}
	w.Strays = append(w.Strays, s)
}

// skip keeps a path that git add would take out of a checkpoint.
func (w *tree) skip(rel string) {
	if c, _ := w.classOf(rel); c == untracked {
		w.Work.Skip = append(w.Work.Skip, rel)
	}
}
