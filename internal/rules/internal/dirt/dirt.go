// Package dirt answers the second question: does a working tree contain anything that exists
// nowhere else?
//
// A clean git status is not enough to show that it does not:
//
//	src/app.go       edited, but flagged assume-unchanged, so status is silent
//	.env             ignored, and nothing can make it again
//	out/             ignored, and one line in the status whatever is inside
//	└── lib/.git     a whole repository
//	node_modules/    ignored, and disposable: a command makes it again
//
// So the status is only one of the sources:
//
//  1. The status says what is modified, untracked and ignored. The index says which directories
//     contain tracked files (index.go).
//  2. The status runs with filters turned off, so it can call an unchanged file modified. It also
//     skips flagged files. Both kinds are compared by content (tracked.go). The status also
//     says nothing of what a clean filter strips from a file (stripped.go).
//  3. The outermost directories with no tracked file, here out and node_modules, are called the
//     frontier. Each is listed from the file system (sweep.go). A repository that turns up there
//     is handed to package forest as a stray.
//  4. What contains no work is set aside: the proof names it, but it is no reason to keep the
//     tree. That goes for build output (output.go), for litter such as .DS_Store (file.go), and
//     for ignored files that are compiled or are copies of the main working tree's (contents.go).
//  5. Everything else becomes a finding (findings.go). A tree with no finding is clean.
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
	// Disposable are names and globs for further ignored paths that contain no work. ByFlag are
	// those of them that were given with --disposable and not only in a config file.
	Disposable, ByFlag []string
	// Precious are globs for files that are never disposable.
	Precious []string
	// Deep compares every tracked file by content, and searches every disposable directory. Strict
	// stops the catalog of build output, and the tests for compiled files and for a .gitignore that
	// ignores itself, from making anything disposable.
	Deep, Strict bool
	// Stays, if set, reports whether clean cannot remove a working tree, as it cannot remove the main one. Even under
	// Deep, the tracked files of such a tree are not compared by content.
	Stays func(*forest.Site) bool
	// BeforeDeletion is set if a pass leads to a deletion that has no trash. Build output is then
	// searched throughout for irreplaceable files, and files under a clean filter are measured.
	BeforeDeletion bool
	// Start is the directory in which the reading started, or empty. A repository that contains
	// Start is always found and judged, even inside an ignored or disposable directory.
	Start string
	// ConfigFile is the absolute path of the config file in force, if any.
	ConfigFile string
}

// A Result says what was found in one working tree, or in the index of a site that has none.
type Result struct {
	*inquiry.Ledger
	// If there is no reason, a site with a working tree gets the witness Clean, and a site without
	// one gets NothingStaged.
	Clean         witness.Clean
	NothingStaged witness.NothingStaged

	// Status is the answer of git status. It also names the commit that the files were compared
	// with.
	Status inquiry.Got[parse.Status]
	// Strays are the paths in the tree that may be sites of their own, for [forest.Forest.Admit].
	Strays []forest.Stray
	// Submodules are the paths of the submodules that are checked out: the gitlinks whose
	// directories have a .git.
	Submodules []string
	Work       Work
	// Files has the complete list of paths for each finding.
	Files []report.Files
	// Checkpointed are the uncommitted paths that Files leaves out because a checkpoint has them.
	Checkpointed []string
	// Uses says, for each value of [Options.Disposable], whether it matched anything.
	Uses      map[string]Use
	Inventory finding.Inventory
	// IgnoredNames are the directory names to suggest for --disposable. Together they cover all the
	// ordinary ignored files that were reported. It is empty if no set of names would.
	IgnoredNames []string
	// Filters are the names of all the filter drivers in git's config. CleanFilters are those,
	// other than LFS, that rewrite a file when it is added.
	Filters, CleanFilters []string

	site *forest.Site
	// claim is what the witness will say. claimAnswers are the answers that it cites besides those
	// in the ledger.
	claim        witness.Claim
	claimAnswers []probe.Answer
}

// prove makes the witness, unless there is a reason.
func (r *Result) prove() {
	switch answers := slices.Concat(r.Answers, r.claimAnswers); {
	case !r.Settled():
	case r.site.Tree:
		r.Clean = witness.NewClean(r.claim, answers...)
	default:
		r.NothingStaged = witness.NewNothingStaged(r.claim, answers...)
	}
}

// Work describes the uncommitted files for the code that saves them: what a checkpoint has to include.
type Work struct {
	// Files counts the uncommitted files that a commit can save.
	Files int
	// Items are those files. An item whose name ends in a slash stands for the files under that
	// directory.
	Items []finding.Item
	// Untracked are the names of the items that are not in the index.
	Untracked []string
	// Output are the directories among the items that look like build output but are not ignored,
	// such as an untracked target beside Cargo.toml. Their names have no trailing slash.
	Output []string
	// Hidden are the changed files that "git add" would skip because they are flagged
	// assume-unchanged or skip-worktree.
	Hidden []string
	// Stale is set when "git add" would skip a changed file because its size and times still match
	// the index.
	Stale bool
}

// A tree is the state of [Ask] for one working tree. Paths named rel or dir are relative to the top
// of that working tree.
type tree struct {
	Result
	Options
	forest *forest.Forest
	git    inquiry.Git

	index index
	// entries has the untracked and ignored paths that the status lists, without trailing slashes.
	entries map[string]class
	found   findings
}

// Ask reads the working tree of a site, and returns what would be lost with it.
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
	t.Together(w.judgeChanges, w.judgeUnchecked, w.judgeFlaggedGitlinks, func(t *inquiry.Task) {
		w.judgeUntracked(t, frontier)
	})
	w.findStripped(t)
	w.addReasons()
	w.claim, w.claimAnswers = w.cleanClaim(), []probe.Answer{w.Status.Answer, w.index.answer}
	w.prove()
	return w.Result
}

// question returns a question for git with every filter driver turned off. Git may read working
// files to answer it, and a filter is a program that could write.
func (w *tree) question(op probe.Op, input probe.List) probe.Question {
	q := w.git.Question(op)
	q.Input, q.Filters = string(input), probe.ListOf(w.Filters...)
	return q
}

// findFilters fills in Filters and CleanFilters, and reports whether git's config could be read. A
// linked worktree's config is read separately only if it can differ from the clone's, through
// includeIf or config.worktree.
func (w *tree) findFilters(t *inquiry.Task) bool {
	config := w.forest.Config
	if w.site != w.forest.Root && (len(config.Value.Subsections("includeif")) > 0 || w.site.Admin.Has("config.worktree")) {
		config = inquiry.Get(t, w.Ledger, w.git.Question(probe.Config), parse.ReadConfig)
	}
	w.Filters = config.Value.Subsections("filter")
	for _, name := range w.Filters {
		if name != "lfs" && config.Value.Get("filter", name, "clean")+config.Value.Get("filter", name, "process") != "" {
			w.CleanFilters = append(w.CleanFilters, name)
		}
	}
	return config.OK
}
