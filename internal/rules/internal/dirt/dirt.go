// Package dirt answers the second question: does a working tree hold anything
// that is found nowhere else?
//
// A clean git status does not show that, so status is only one of the sources:
//
//  1. Status says what is modified, untracked and ignored, and the index which
//     directories hold tracked files (index.go).
//  2. Status runs with filters off and passes over flagged files, so what it calls
//     modified and what it did not look at are compared by content (tracked.go).
//  3. The frontier is the outermost directories with no tracked file. Each is
//     listed, since status shows a directory as one line whatever it holds
//     (sweep.go). Repositories met on the way go back to package forest.
//  4. A directory that can be made again is set aside (output.go), and is looked into
//     only as far as it could hide something. So is a file that is litter (file.go),
//     compiled, or a copy of the main working tree's (spares.go).
//  5. The rest becomes findings (findings.go). With none, the tree is clean.
package dirt

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/witness"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
)

// Options are the caller's choices.
type Options struct {
	// Disposable are names and globs for more ignored paths that hold no work.
	// ByFlag are those of them that do not come from a config file.
	Disposable, ByFlag []string
	Precious           []string
	Deep, Strict       bool
	// Start is the directory in which the reading started, if a repository there must be judged.
	Start string
	// ConfigFile is the absolute path of the config file in force, if any.
	ConfigFile string
}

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
	// Checkpointed are the uncommitted paths that Files leaves out, since a checkpoint has them.
	Checkpointed []string
	// Uses says what came of each of the options' Disposable.
	Uses      map[string]Use
	Inventory finding.Inventory
	// IgnoredNames are the directory names which, made disposable, would leave no
	// ignored content. It is empty if no names would.
	IgnoredNames []string
	// Filters are all the configured drivers, and Cleaning those that rewrite what is added.
	Filters, Cleaning []string

	site *forest.Site
	// claim and basis are what a witness would say, and rest on besides the ledger's answers.
	claim witness.Claim
	basis []probe.Answer
}

// prove mints the witness, unless there is a reason.
func (r *Result) prove() {
	switch answers := slices.Concat(r.Answers, r.basis); {
	case !r.Settled():
	case r.site.Tree:
		r.Clean = witness.NewClean(r.claim, answers...)
	default:
		r.NothingStaged = witness.NewNothingStaged(r.claim, answers...)
	}
}

// Work is what a commit would have to take in, and what it must leave out.
type Work struct {
	// Files counts the uncommitted files that a commit can save.
	Files int
	// Items are those files. One whose name ends in a slash stands for the files under it.
	Items []finding.Item
	// Untracked are the names of the items that are not in the index.
	Untracked []string
	// Output are the directories among them that the table of regenerable output
	// knows, and that nobody has ignored yet. They have no slash at their end.
	Output []string
	// Layered is set when some staged version differs from both HEAD and its file.
	Layered    bool
	Conflicted []parse.Change
	// Hidden are the changed files that git add would pass over because of a flag.
	Hidden []string
	// Stale is set when it would pass over one because of its stat data.
	Stale bool
	// Sparse is set when the index has skip-worktree entries.
	Sparse bool
	// Skip are the untracked paths that are sites or disposable, and the submodules that only lag.
	Skip []string
}

// A tree is the state of the question at one working tree. Its paths are relative.
type tree struct {
	Result
	Options
	forest *forest.Forest
	git    inquiry.Git

	index   index
	entries map[string]class
	found   findings
}

// Ask reads a working tree.
func Ask(t *inquiry.Task, f *forest.Forest, s *forest.Site, options Options) Result {
	w := &tree{Result: Result{Ledger: s.Ledger(), Uses: map[string]Use{}, site: s}, Options: options, forest: f, git: s.Git()}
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
	t.Together(w.judgeChanges, w.judgeHidden, w.judgeFlaggedGitlinks, func(t *inquiry.Task) {
		w.judgeUntracked(t, frontier)
	})
	w.addReasons()
	w.claim, w.basis = w.cleanClaim(), []probe.Answer{w.Status.Answer, w.index.answer}
	w.prove()
	return w.Result
}

// question returns a question that may read working files, and so must not run filters.
func (w *tree) question(op probe.Op, input probe.List) probe.Question {
	q := w.git.Question(op)
	q.Input, q.Filters = string(input), probe.ListOf(w.Filters...)
	return q
}

// findFilters asks for the site's own config only if it can differ from the clone's.
func (w *tree) findFilters(t *inquiry.Task) bool {
	config := w.forest.Config
	if w.site != w.forest.Root && (len(config.Value.Subsections("includeif")) > 0 || w.site.Admin.Has("config.worktree")) {
		config = inquiry.Get(t, w.Ledger, w.git.Question(probe.Config), parse.ReadConfig)
	}
	w.Filters = config.Value.Subsections("filter")
	for _, name := range w.Filters {
		if name != "lfs" && config.Value.Get("filter", name, "clean")+config.Value.Get("filter", name, "process") != "" {
			w.Cleaning = append(w.Cleaning, name)
		}
	}
	return config.OK
}
