package dirt

import (
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// index is what the rules need to know of the tracked files.
type index struct {
	answer probe.Answer
	// known is set if the index could be read.
	known bool
	// hasEntries is set if git tracks any file.
	hasEntries bool
	// dirs has every directory with a tracked file at any depth. The value is false if all those
	// files are placeholders.
	dirs     map[string]bool
	gitlinks map[string]bool
	// placeholders are the tracked files named .gitkeep or .gitignore, which are often there only
	// to make git keep a directory. The summary of the index may leave out those that lie beside
	// other tracked files.
	placeholders map[string]bool
	// unchecked are the entries whose files the status may not have compared by content.
	unchecked []parse.IndexEntry
	// flaggedGitlinks are the gitlinks that are flagged assume-unchanged or skip-worktree.
	flaggedGitlinks []string
}

// readIndex reads a summary of the index file, which needs no git process. It asks git for all the
// entries instead in a deep reading, and for an index that cannot be summarised, such as a split
// one.
func (w *tree) readIndex(t *inquiry.Task) {
	var entries []parse.IndexEntry
	askGit := w.Deep
	if !askGit {
		got := inquiry.Get(t, w.Ledger, w.forest.IndexQuestion(w.Ledger, w.site.Admin), parse.ReadIndex)
		entries, askGit = got.Value.Entries, got.Value.AskGit
		w.index = index{answer: got.Answer, known: got.OK}
	}
	if askGit {
		got := w.trackedFiles(t)
		entries = got.Value
		w.index = index{answer: got.Answer, known: got.OK}
	}
	w.index.hasEntries = len(entries) > 0
	w.index.dirs, w.index.gitlinks = map[string]bool{}, map[string]bool{}
	w.index.placeholders = map[string]bool{}
	comparesAll := w.Deep && (w.Stays == nil || !w.Stays(w.site))
	for _, e := range entries {
		name := path.Base(e.Path)
		isContent := name != ".gitkeep" && name != ".gitignore"
		if !isContent {
			w.index.placeholders[e.Path] = true
		}
		for dir := range paths.Upward(path.Dir(e.Path)) {
			if w.index.dirs[dir] {
				break // the directories above it are marked already
			}
			w.index.dirs[dir] = isContent
		}
		if e.Mode == parse.GitlinkMode {
			w.index.gitlinks[e.Path] = true
			if e.AssumeUnchanged || e.SkipWorktree {
				w.index.flaggedGitlinks = append(w.index.flaggedGitlinks, e.Path)
			}
		} else if !e.Conflicted && (e.AssumeUnchanged || e.SkipWorktree || comparesAll) {
			w.index.unchecked = append(w.index.unchecked, e)
		}
	}
}

// trackedFiles asks git for every entry of the index. An empty answer is refused if the summary of the index had entries.
func (w *tree) trackedFiles(t *inquiry.Task) inquiry.Got[[]parse.IndexEntry] {
	return inquiry.Get(t, w.Ledger, w.question(probe.Files, ""), func(answer string) ([]parse.IndexEntry, error) {
		if answer == "" && w.index.hasEntries {
			return nil, errors.New("git lists no file, although the index has some")
		}
		return parse.Files(answer)
	})
}

// tracks reports whether dir is the top of the tree or contains a tracked file, even if that is
// only a placeholder.
func (x *index) tracks(dir string) bool {
	_, ok := x.dirs[dir]
	return ok || dir == "."
}

// newDirAround returns the value of [finding.Item.NewDir] for a path.
func (x *index) newDirAround(rel string) string {
	outermost := ""
	for dir := range paths.Upward(path.Dir(rel)) {
		if !x.known || x.tracks(dir) {
			break
		}
		outermost = dir
	}
	return outermost
}

// readFrontier returns the outermost directories that contain no tracked file:
//
//	src/
//	├── app.go    tracked
//	└── gen/      in the frontier
//	out/          in the frontier
//	└── js/       not in it, since out is
//
// It also adds a stray for each tracked directory that has a .git of its own, as after "git init
// src". The status never shows such a repository.
func (w *tree) readFrontier(t *inquiry.Task) []string {
	if !w.index.known {
		return nil
	}
	q := w.About(probe.Frontier, w.site.Path)
	q.Input = string(probe.ListOf(slices.Sorted(maps.Keys(w.index.dirs))...))
	var frontier []string
	for _, r := range w.listPaths(t, ".", q).Value {
		switch r.Kind {
		case listing.Repo:
			w.Strays = append(w.Strays, forest.Stray{Path: w.abs(r.Text), MayBeClone: !w.inPlace(r.Text)})
		case listing.Dir:
			frontier = append(frontier, r.Text)
		}
	}
	return frontier
}

func (w *tree) abs(rel string) string { return paths.Join(w.site.Path, rel) }
