package dirt

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/catalog"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// A sweep accounts for everything that is not tracked. The file system says what is
// there, and status says which of it is ignored. It goes down in rounds, so that the
// number of questions does not grow with the number of directories:
//
//  1. List all the directories that wait. One that may be output is listed only at its top.
//  2. Ask what else it takes to tell: the markers beside it, and whether it is ignored.
//  3. Visit each: judge its files, and make its subdirectories wait unless they are
//     disposable and can hide nothing. Those that are listed already need no new round.
type sweep struct {
	*tree
	// waiting are the directories still to visit, each with what lies around it.
	waiting map[string]surroundings
	// above has, for each directory, the classes of the status entries under it.
	above map[string]classes
	// beside has the marker files of each directory that was asked for them.
	beside map[string][]string
	// anyFileIgnored are the directories that status lists only by their children.
	anyFileIgnored map[string]bool

	mounts   inquiry.Got[[]listing.Record]
	outputs  []*output
	lumps    []*lump
	doubtful []doubtful
	cited    *probe.Answer
}

type classes struct{ untracked, ignored bool }

// The surroundings of a path are what the directories above it turned out to be.
type surroundings struct {
	output *output
	lump   *lump
	// dependencies is set among other people's files.
	dependencies bool
}

// A listed directory comes with the answer that shows it.
type listed struct {
	parse.Directory
	from probe.Answer
}

func (w *tree) judgeUntracked(t *inquiry.Task, frontier []string) {
	s := &sweep{tree: w, waiting: map[string]surroundings{}, beside: map[string][]string{}, anyFileIgnored: map[string]bool{}}
	s.noteClasses()
	dirs, loose := w.sortUntracked(s.withPlaceholderDirs(frontier))
	if len(dirs)+len(loose) > 0 || w.Deep {
		s.mounts = w.listPaths(t, ".", w.About(probe.Mounts, w.site.Path))
	}
	t.Together(func(t *inquiry.Task) { s.judgeLoose(t, loose) }, func(t *inquiry.Task) {
		gitlinks := slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return !w.index.gitlinks[dir] || w.isWorktree(dir) })
		inquiry.Each(t, gitlinks, w.judgeGitlink)
	}, func(t *inquiry.Task) {
		for _, dir := range dirs {
			if !w.index.gitlinks[dir] {
				s.await(dir, surroundings{})
			}
		}
		for len(s.waiting) > 0 {
			s.round(t)
		}
	})
	s.judgeMounts()
	s.reportLumps()
	s.judgeDoubtful(t)
	s.takeInventory()
	w.noteTrackedDisposables()
}

func (s *sweep) noteClasses() {
	s.above = map[string]classes{}
	for c, entries := range [][]string{untracked: s.Status.Value.Untracked, ignored: s.Status.Value.Ignored} {
		for _, entry := range entries {
			for dir := range paths.Upward(path.Dir(strings.TrimSuffix(entry, "/"))) {
				has := s.above[dir]
				now := classes{untracked: has.untracked || class(c) == untracked, ignored: has.ignored || class(c) == ignored}
				if now == has {
					break // and so it is for all above it
				}
				s.above[dir] = now
			}
		}
	}
}

// withPlaceholderDirs moves the frontier up to the directories that are tracked only
// for a .gitkeep or .gitignore and hold ignored files, since those can be output too.
func (s *sweep) withPlaceholderDirs(frontier []string) []string {
	kept := map[string]bool{}
	for dir, substantial := range s.index.dirs {
		if !substantial && s.above[dir].ignored && (path.Dir(dir) == "." || s.index.dirs[path.Dir(dir)]) {
			kept[dir] = true
		}
	}
	frontier = slices.DeleteFunc(frontier, func(dir string) bool { return covered(kept, dir) })
	return append(frontier, slices.Sorted(maps.Keys(kept))...)
}

// await has a directory visited, unless it is another site's to answer for.
func (s *sweep) await(dir string, around surroundings) {
	switch {
	case s.isWorktree(dir):
		s.skip(dir)
	case s.isPlace(path.Dir(dir)) && !s.index.tracks(dir):
		s.stray(dir)
	case !s.index.gitlinks[dir]:
		s.waiting[dir] = around
		return
	}
	around.output.keep(dir)
}

func (s *sweep) round(t *inquiry.Task) {
	dirs := s.listWaiting(t)
	s.askAboutCandidates(t, dirs)
	var repositories []string
	for _, d := range dirs {
		around, waits := s.waiting[d.Text]
		if !waits {
			continue
		}
		delete(s.waiting, d.Text)
		switch d.Kind {
		case listing.Repo:
			around.output.keep(d.Text)
			repositories = append(repositories, d.Text)
		case listing.Junction:
			s.judgeFile(d.Text, listing.Link, around, d.from)
		case listing.Denied:
			s.unlistable(d.Text, around)
		default:
			s.visit(d, around)
		}
	}
	for _, dir := range repositories {
		s.repository(t, dir)
	}
}

// listWaiting lists each waiting directory, as denied if no answer shows it.
func (s *sweep) listWaiting(t *inquiry.Task) []listed {
	// Questions of this size keep the CPUs busy, and one failure from hiding everything.
	const dirsPerQuestion = 2000
	byDepth := map[probe.List][]string{}
	for _, dir := range slices.Sorted(maps.Keys(s.waiting)) {
		depth := s.depthFor(dir)
		byDepth[depth] = append(byDepth[depth], dir)
	}
	var questions []probe.Question
	for _, depth := range slices.Sorted(maps.Keys(byDepth)) {
		for some := range slices.Chunk(byDepth[depth], dirsPerQuestion) {
			questions = append(questions, s.exploring(depth, some))
		}
	}
	t.Prefetch(questions...)
	var dirs []listed
	denials := 0
	for _, q := range questions {
		asked := probe.List(q.Input).Items()
		got := inquiry.Get(t, s.Ledger, q, parse.Directories(asked))
		for _, d := range got.Value {
			dirs = append(dirs, listed{d, got.Answer})
			if d.Kind == listing.Denied && denials < inquiry.MostItems {
				s.Unreadable(d.Cause, got.Answer)
				denials++
			}
		}
		if got.Value != nil {
			continue
		}
		for _, dir := range asked {
			dirs = append(dirs, listed{Directory: parse.Directory{Record: listing.Record{Kind: listing.Denied, Text: dir}}})
		}
	}
	return dirs
}

func (s *sweep) exploring(depth probe.List, dirs []string) probe.Question {
	q := s.About(probe.Explore, s.site.Path)
	q.Args, q.Input = depth, string(probe.ListOf(dirs...))
	return q
}

// How far a directory is listed.
var (
	headingOnly = probe.ListOf("peek")
	topOnly     = probe.ListOf("top")
	dirsOnly    = probe.ListOf("dirs")
	throughout  = probe.ListOf("all")
	toMarkers   = probe.ListOf(append([]string{"all"}, catalog.Markers()...)...)
)

// depthFor spares a transcript the files that cannot bear on the verdict.
func (s *sweep) depthFor(dir string) probe.List {
	around := s.waiting[dir]
	// Only a repository can matter in these, and node_modules is in most working trees.
	nothingButRepositories := len(s.Precious) == 0 && s.isIgnored(dir) && !s.index.tracks(dir) &&
		(around.output != nil && around.dependencies || path.Base(dir) == "node_modules" && s.couldBeDisposable(dir))
	switch {
	case nothingButRepositories && s.mustSearch(dir):
		return dirsOnly
	case nothingButRepositories:
		return headingOnly
	case around.lump != nil, around.output != nil && s.mustSearch(dir):
		return throughout
	case around.output != nil, s.mayBeOutputByName(dir):
		return topOnly
	}
	return toMarkers
}

// mustSearch reports whether a directory in output could hide something that is asked about.
func (s *sweep) mustSearch(dir string) bool {
	// Status lists a directory as untracked, and no more, when any file in it is not ignored.
	c, _ := s.classOf(dir)
	return c == untracked || s.above[dir].untracked || s.Deep || s.forest.Unplaced || len(s.Precious) > 0 ||
		s.Start != "" && paths.Within(s.abs(dir), s.Start) ||
		slices.ContainsFunc(s.forest.Places, func(place string) bool { return paths.Within(dir, place) })
}

// unlistable still reports what status saw of a directory that could not be read.
func (s *sweep) unlistable(dir string, around surroundings) {
	around.output.keep(dir)
	if c, entry := s.classOf(dir); c == untracked {
		s.found.uncommitted.add(finding.Item{Name: entry + "/", State: finding.New}, s.Status.Answer)
	}
}

func (s *sweep) visit(d listed, around surroundings) {
	around = s.enter(d, around)
	for _, entry := range d.Entries {
		switch entry.Kind {
		case listing.File, listing.Link:
			s.judgeFile(entry.Text, entry.Kind, around, d.from)
		case listing.Dir:
			if around.output == nil || s.worthALook(entry.Text, around) {
				s.await(entry.Text, around)
			}
		}
	}
}

// worthALook reports whether to list a directory inside output.
func (s *sweep) worthALook(dir string, around surroundings) bool {
	// Beside a tracked placeholder, status would list a repository as an entry of its own.
	if s.mustSearch(dir) || s.isPlace(path.Dir(dir)) || s.index.tracks(path.Dir(dir)) {
		return true
	}
	inOutput, _ := paths.Rel(around.output.Dir, dir)
	allIrreplaceable := catalog.Irreplaceable(dir+"/any") != ""
	return !around.dependencies && (allIrreplaceable || catalog.IsSpot(around.output.row, inOutput))
}
