// Package dirt answers the second question: does a working tree hold anything
// that is found nowhere else?
package dirt

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/forest"
	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/parse"
	"github.com/converge-gate/converge-gate/internal/witness"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
)

// Rules are the caller's choices.
type Rules struct {
	// Disposable are the names of ignored directories that hold no work.
	Disposable []string
	Precious   []string
	Deep       bool
	// ConfigFile is the absolute path of the config file in force, if any.
	ConfigFile string
}

// DefaultDisposable returns the directory names that are always disposable.
func DefaultDisposable() []string { return []string{"node_modules", "dist", "coverage"} }

// A Result is what one working tree, or one index without a tree, holds.
type Result struct {
	*inquiry.Ledger
	// One of these is minted when there is no reason.
	Clean         witness.Clean
	NothingStaged witness.NothingStaged

	// Status is the answer that names the commit the files were compared with.
	Status inquiry.Got[parse.Status]
	// Strays are the candidate sites met on the way.
	Strays []forest.Stray
	// Submodules are the gitlinks whose directories have a .git.
	Submodules []string
	Work       Work
	Files      []report.Files
	// IgnoredNames are the directory names which, made disposable, would leave no
	// ignored content. It is empty if no names would.
	IgnoredNames []string
}

// Work is what a commit would have to take in, and what it must leave out.
type Work struct {
	// Files counts the uncommitted files that a commit can save.
	Files int
	// Layered is set when some staged version differs from both HEAD and its file.
	Layered    bool
	Conflicted []parse.Change
	// Hidden are the changed files that git add would pass over because of a flag.
	Hidden []string
	// Stale is set when it would pass over one because of its stat data.
	Stale bool
	// Sparse is set when the index has skip-worktree entries.
	Sparse bool
	// Skip are the untracked paths that are sites or disposable.
	Skip []string
}

// A tree is the state of the question at one working tree. Its paths are relative.
type tree struct {
	Result
	Rules
	forest *forest.Forest
	site   *forest.Site
	git    inquiry.Git
	// filters are all the configured drivers, and cleaning those that rewrite what is added.
	filters, cleaning []string

	index   index
	entries map[string]class
	// ignoredDirs are the directories whose whole content the ignore rules match.
	ignoredDirs map[string]bool
	// caches are the directories that declare, by a tag or by their content, that they can be rebuilt.
	caches map[string]bool
	found  findings
}

// Ask reads a working tree.
func Ask(t *inquiry.Task, f *forest.Forest, s *forest.Site, rules Rules) Result {
	w := &tree{Result: Result{Ledger: s.Ledger()}, Rules: rules, forest: f, site: s, git: s.Git()}
	if !w.findFilters(t) {
		return w.Result
	}
	var frontier []string
	t.Together(func(t *inquiry.Task) {
		w.Status = inquiry.Get(t, w.Ledger, w.question(probe.Status, ""), parse.ReadStatus)
	}, func(t *inquiry.Task) {
		w.readIndex(t)
		frontier = w.readFrontier(t)
	})
	t.Together(w.judgeChanges, w.judgeHidden, w.judgeFlaggedGitlinks, func(t *inquiry.Task) { w.judgeUntracked(t, frontier) })
	w.addReasons()
	if w.Settled() {
		w.Clean = witness.NewClean(w.claim(), slices.Concat(w.Answers, []probe.Answer{w.Status.Answer, w.index.answer})...)
	}
	return w.Result
}

// question returns a question that may read working files, and so must not run filters.
func (w *tree) question(op probe.Op, input probe.List) probe.Question {
	q := w.git.Question(op)
	q.Input, q.Filters = string(input), probe.ListOf(w.filters...)
	return q
}

// findFilters asks for the site's own config only if it can differ from the clone's.
func (w *tree) findFilters(t *inquiry.Task) bool {
	config := w.forest.Config
	if w.site != w.forest.Root && (len(config.Value.Subsections("includeif")) > 0 || w.site.Admin.Has("config.worktree")) {
		config = inquiry.Get(t, w.Ledger, w.git.Question(probe.Config), parse.ReadConfig)
	}
	w.filters = config.Value.Subsections("filter")
	for _, name := range w.filters {
		if name != "lfs" && config.Value.Get("filter", name, "clean")+config.Value.Get("filter", name, "process") != "" {
			w.cleaning = append(w.cleaning, name)
		}
	}
	return config.OK
}
