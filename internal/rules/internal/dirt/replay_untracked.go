package dirt

import (
	"path"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// A firstRules accounts for untracked files as the first version of the rules did,
// with a question for each directory. Only a replay uses it: [sweep] has taken its place.
type firstRules struct {
	*tree
	// ignoredDirs are the directories whose whole content the ignore rules match.
	ignoredDirs map[string]bool
	// caches are the directories that declare, by a tag or by their content, that they can be rebuilt.
	caches map[string]bool
	// ignoredFiles wait for the comparison with the main working tree, by the entry of the status that covers them.
	ignoredFiles map[string]*ignoredFiles
}

// tasksAtOnce bounds the memory of a replay, since each task has a stack.
const tasksAtOnce = 2000

func (w *tree) judgeAsAtFirst(t *inquiry.Task, frontier []string) {
	first := &firstRules{tree: w, caches: map[string]bool{}, ignoredFiles: map[string]*ignoredFiles{}}
	dirs, loose := w.sortUntracked(frontier)
	first.findIgnoredDirs(t)
	t.Together(func(t *inquiry.Task) { w.eachLoose(t, loose, first.judgeFile) }, func(t *inquiry.Task) {
		for some := range slices.Chunk(dirs, tasksAtOnce) {
			inquiry.Each(t, some, first.judgeDir)
		}
	})
	first.dropCopies(t)
}

func (w *firstRules) judgeFile(rel string, kind listing.Kind, from probe.Answer) {
	c, entry := w.classOf(rel)
	switch disposable := w.disposableFile(rel, kind, c); {
	case kind == listing.Link && w.isPlace(path.Dir(rel)):
		w.stray(rel)
	case c == unlisted && !w.Status.OK: // the refusal is the reason
	case c == ignored && w.isPrecious(rel):
		w.found.precious.add(finding.Item{Name: rel, State: finding.Ignored, Precious: true}, w.Status.Answer, from)
	case disposable != "":
		w.setAside(disposable)
		w.skip(rel)
	case c == ignored:
		if w.ignoredFiles[entry] == nil {
			w.ignoredFiles[entry] = &ignoredFiles{from: from}
		}
		w.ignoredFiles[entry].paths = append(w.ignoredFiles[entry].paths, rel)
	default:
		w.found.uncommitted.add(finding.Item{Name: rel, State: finding.New}, w.Status.Answer, from)
	}
}

// judgeDir accounts for a directory that holds no tracked file.
func (w *firstRules) judgeDir(t *inquiry.Task, dir string) {
	switch {
	case w.isWorktree(dir):
		w.skip(dir)
	case w.index.gitlinks[dir]:
		w.judgeGitlink(t, dir)
	case w.isPlace(path.Dir(dir)):
		w.stray(dir)
	case w.disposableDir(dir) != "" && !w.mustSearch(dir):
		if top := w.walk(t, dir, "top").Value; len(top) == 1 && top[0].Kind == listing.Repo {
			w.stray(dir)
			return
		}
		w.setAside(w.disposableDir(dir))
	default:
		w.judgeWalk(t, dir)
	}
}

// judgeWalk accounts for everything under dir.
func (w *firstRules) judgeWalk(t *inquiry.Task, dir string, args ...string) {
	walk := w.walk(t, dir, args...)
	if c, entry := w.classOf(dir); !walk.OK && c == untracked {
		w.found.uncommitted.add(finding.Item{Name: entry + "/", State: finding.New}, w.Status.Answer)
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
			w.repository(t, rel)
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

// judgeCache accounts for a directory that has a valid CACHEDIR.TAG. One that
// ignores itself, as many do, is not listed by status, but its tag is.
func (w *firstRules) judgeCache(t *inquiry.Task, dir string) {
	isIgnored := w.isIgnored(dir) || w.isIgnored(dir+"/CACHEDIR.TAG")
	w.caches[dir] = isIgnored
	if !isIgnored || w.mustSearch(dir) {
		w.judgeWalk(t, dir, "caches")
		return
	}
	w.setAside(dir)
}
