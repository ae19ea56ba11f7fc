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

// sortUntracked notes the class of each entry of the status. It returns the frontier
// with the directories that status adds to it, and the files that lie in none of those.
func (w *tree) sortUntracked(frontier []string) (dirs, loose []string) {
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
			case covered(roots, rel):
			case isDir:
				roots[rel] = true
				frontier = append(frontier, rel)
			default:
				loose = append(loose, rel)
			}
		}
	}
	return frontier, loose
}

func covered(dirs map[string]bool, rel string) bool {
	for p := range paths.Upward(rel) {
		if dirs[p] {
			return true
		}
	}
	return false
}

func within(dir, rel string) string {
	if rel == "." {
		return dir
	}
	return dir + "/" + rel
}

// ignoresAnyFile returns those of the directories in which git would ignore a file of any name.
// Under "dist/*" status lists only the children, just as it would for one ignored
// secret in a directory that is not ignored.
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

// judgeGitlink finds a submodule's .git, or else the files that git does not
// show in a submodule that is not checked out.
func (w *tree) judgeGitlink(t *inquiry.Task, dir string) {
	walk := w.walk(t, dir, "caches")
	for _, r := range walk.Value {
		switch rel := within(dir, r.Text); {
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

func (w *tree) isWorktree(rel string) bool {
	s := w.forest.At(w.abs(rel))
	return s != nil && s.Tree
}

func (w *tree) isPlace(dir string) bool { return slices.Contains(w.forest.Places, dir) }

func (w *tree) vendored(rel string) bool {
	return w.site.Main && w.isIgnored(rel) && !w.inPlace(rel) && !w.isWorktree(rel) && !paths.Within(w.abs(rel), w.Start)
}

func (w *tree) inPlace(rel string) bool {
	return slices.ContainsFunc(w.forest.Places, func(place string) bool { return paths.Within(place, rel) })
}

// repository hands over a directory that has a .git.
func (w *tree) repository(t *inquiry.Task, rel string) {
	if w.vendored(rel) && w.holdsPrecious(t, rel) {
		w.Strays = append(w.Strays, forest.Stray{Path: w.abs(rel)})
	} else {
		w.stray(rel)
	}
	w.Strays[len(w.Strays)-1].MayBeClone = !w.inPlace(rel)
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

// listPaths asks a question that answers with paths from dir, and refuses those that no real tree has.
func (w *tree) listPaths(t *inquiry.Task, dir string, q probe.Question) inquiry.Got[[]listing.Record] {
	got := w.List(t, q)
	if parse.Tangled(dir, got.Value, got.Answer.Stdout) {
		w.Unreadable("the paths under "+dir+" nest deeper than those of any real working tree", got.Answer)
		got.Value, got.OK = nil, false
	}
	return got
}

func (w *tree) walk(t *inquiry.Task, dir string, args ...string) inquiry.Got[[]listing.Record] {
	return w.listPaths(t, dir, w.About(probe.Walk, w.abs(dir), args...))
}
