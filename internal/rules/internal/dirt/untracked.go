package dirt

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
)

// A class says how the status lists a path that is not tracked: as untracked, as ignored, or not at
// all.
type class int

const (
	unlisted class = iota
	untracked
	ignored
)

// classOf returns the class of rel, and the entry of the status that gives it that class. If the
// status lists "out/" as ignored, then "out/a/b.log" is ignored by the entry "out".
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

// splitUntracked records the class of each untracked or ignored entry of the status, and returns
// what has to be looked at. dirs are the frontier and any other directories that the status lists.
// files are the listed files that lie in none of those directories.
func (w *tree) splitUntracked(frontier []string) (dirs, files []string) {
	w.entries = make(map[string]class, len(w.Status.Value.Untracked)+len(w.Status.Value.Ignored))
	roots := map[string]bool{}
	for _, dir := range frontier {
		roots[dir] = true
	}
	for c, entries := range [][]string{untracked: w.Status.Value.Untracked, ignored: w.Status.Value.Ignored} {
		for _, entry := range entries {
			rel, isDir := strings.CutSuffix(entry, "/")
			w.entries[rel] = class(c)
			switch {
			case isUnderAny(roots, rel):
			case isDir:
				roots[rel] = true
				frontier = append(frontier, rel)
			default:
				files = append(files, rel)
			}
		}
	}
	return frontier, files
}

// isUnderAny reports whether rel is one of the directories, or lies under one.
func isUnderAny(dirs map[string]bool, rel string) bool {
	for p := range paths.Upward(rel) {
		if dirs[p] {
			return true
		}
	}
	return false
}

// joinRel returns the path of a record from a walk of dir, in which "." stands for dir itself.
func joinRel(dir, rel string) string {
	if rel == "." {
		return dir
	}
	return dir + "/" + rel
}

// ignoresAnyFile returns those of the directories in which git would ignore a file of any name. It
// asks git about a made-up name, because the status looks the same in these two cases:
//
//	.gitignore     status         is all of dist ignored?
//	dist/*         !! dist/key    yes
//	dist/key       !! dist/key    no
func (w *tree) ignoresAnyFile(t *inquiry.Task, dirs []string) []string {
	const anyFile, noneIgnored = "/converge-gate-any-file", 1
	if len(dirs) == 0 {
		return nil
	}
	var files, found []string
	for _, dir := range dirs {
		files = append(files, "./"+dir+anyFile)
	}
	slices.Sort(files)
	got := inquiry.Get(t, w.Ledger, w.question(probe.Ignores, probe.ListOf(slices.Compact(files)...)), parse.Names, noneIgnored)
	if !got.OK {
		return nil
	}
	for _, name := range got.Value {
		found = append(found, strings.TrimSuffix(strings.TrimPrefix(name, "./"), anyFile))
	}
	return found
}

// judgeGitlink looks into a submodule's directory. If it has a .git, the submodule is noted as
// checked out. Otherwise every file in it is reported, because git status never shows the files in
// a submodule that is not checked out.
func (w *tree) judgeGitlink(t *inquiry.Task, dir string) {
	walk := w.walk(t, dir, "caches")
	for _, r := range walk.Value {
		switch rel := joinRel(dir, r.Text); {
		case r.Kind == listing.Repo && rel == dir:
			w.Submodules = append(w.Submodules, dir)
		case r.Kind == listing.Repo:
			w.Strays = append(w.Strays, forest.Stray{Path: w.abs(rel)})
		case r.Kind == listing.Absent:
			w.Add(forest.Changed("the directory "+words.Name(rel)), walk.Answer)
		case r.Kind == listing.File, r.Kind == listing.Link:
			w.found.inGitlinks.add(finding.Item{Name: rel, State: finding.New}, walk.Answer)
		}
	}
}

// isWorktree reports whether rel is the top of another working tree of this clone.
func (w *tree) isWorktree(rel string) bool {
	s := w.forest.At(w.abs(rel))
	return s != nil && s.Tree
}

// isPlace reports whether dir is a directory in which tools keep worktrees, such as ".worktrees".
func (w *tree) isPlace(dir string) bool { return slices.Contains(w.forest.Places, dir) }

// isVendored reports whether a repository at rel would be just ignored content of the main working
// tree, like a dependency that a build has cloned.
func (w *tree) isVendored(rel string) bool {
	return w.site.Main && w.isIgnored(rel) && !w.inPlace(rel) && !w.isWorktree(rel) && !paths.Within(w.abs(rel), w.Start)
}

// inPlace reports whether rel is a place, or lies in one at any depth.
func (w *tree) inPlace(rel string) bool {
	return slices.ContainsFunc(w.forest.Places, func(place string) bool { return paths.Within(place, rel) })
}

// addRepository adds a stray for a directory that has a .git. A repository that contains a precious
// file does not count as vendored.
func (w *tree) addRepository(t *inquiry.Task, rel string) {
	if w.isVendored(rel) && w.containsPrecious(t, rel) {
		w.Strays = append(w.Strays, forest.Stray{Path: w.abs(rel)})
	} else {
		w.addStray(rel)
	}
	w.Strays[len(w.Strays)-1].MayBeClone = !w.inPlace(rel)
}

// addStray leaves a path to package forest, which gives it a verdict of its own.
func (w *tree) addStray(rel string) {
	s := forest.Stray{Path: w.abs(rel), Vendored: w.isVendored(rel)}
	if w.isIgnored(rel) && len(w.Precious) == 0 {
		s.LitterNames = litterNames
	}
	w.Strays = append(w.Strays, s)
}

// listPaths asks a question whose answer is a list of paths relative to dir. If the paths nest more
// deeply than in any real working tree, it adds a reason and returns none: a forged transcript
// could otherwise make a replay very slow.
func (w *tree) listPaths(t *inquiry.Task, dir string, q probe.Question) inquiry.Got[[]listing.Record] {
	got := w.List(t, q)
	if parse.NestsTooDeeply(dir, got.Value, got.Answer.Stdout) {
		w.Unreadable("the paths under "+dir+" nest deeper than those of any real working tree", got.Answer)
		got.Value, got.OK = nil, false
	}
	return got
}

func (w *tree) walk(t *inquiry.Task, dir string, args ...string) inquiry.Got[[]listing.Record] {
	return w.listPaths(t, dir, w.About(probe.Walk, w.abs(dir), args...))
}
