package probe

import (
	"bufio"
	"regexp"
	"slices"
	"strings"
)

// A gitOp is one command that the gate may run. This table is all of them, and
// each only reads. A question supplies operands, never flags: operands come
// after "--" or must match a pattern, and so must each line of standard input,
// since newer versions of git take options there too.
type gitOp struct {
	argv []string
	// args turns the question's Args into operands. Without it they are not passed.
	args func([]string) ([]string, error)
	// line is the test that each line of Input must pass, unless Input is plain data.
	line func(string) bool
	// prepare gives the command more environment, and returns a clean-up.
	prepare func(Question, *invocation) (func(), error)
	// reduce turns git's output into what may be recorded.
	reduce reducer
}

type reducer func(Question, *bufio.Reader) (string, error)

func objectID(s string) bool {
	return (len(s) == 40 || len(s) == 64) && strings.Trim(s, "0123456789abcdef") == ""
}

func revision(s string) bool { return objectID(strings.TrimPrefix(s, "^")) }

func pair(s string) bool {
	first, second, two := strings.Cut(s, " ")
	return objectID(first) && (!two || objectID(second))
}

var (
	refName = regexp.MustCompile(`^(HEAD|refs/.+|worktrees/.+)$`).MatchString
	digits  = regexp.MustCompile(`^[0-9]+$`)
)

var (
	// safeLog runs no gpg, and prints nothing that the config adds.
	safeLog = []string{"log", "--no-show-signature", "--no-notes", "--no-mailmap", "--no-color", "--no-decorate"}
	// rawDiff compares object ids and reads no file. With -c a merge writes what differs from all its parents.
	rawDiff = []string{
		"-r", "-z", "--raw", "--root", "-c", "--no-renames", "--no-abbrev", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none",
	}
)

var gitTable = map[Op]gitOp{
	Version: {argv: []string{"version"}},
	Config: {
		argv:   []string{"config", "-z", "--show-scope", "--get-regexp", configKeys},
		reduce: whole(redactConfig),
	},
	// Asking for the type makes git fail on a ref whose object is missing.
	Refs: {
		argv: []string{"for-each-ref", "--format=%(objectname) %(objecttype) %(refname) %(symref)"},
		args: afterDashes,
	},
	Objects: {argv: []string{"cat-file", "--batch-check=%(objectname) %(objecttype)"}},
	Branch:  {argv: []string{"symbolic-ref", "-q", "HEAD"}},
	Status: {argv: []string{
		"status", "--porcelain=v2", "-z",
		"--branch", "--no-ahead-behind", // a header, since a dead git also prints nothing
		"--untracked-files=normal", "--ignored=matching", // whatever the config hides
		"--ignore-submodules=dirty", // a child status would run the submodule's filters
		"--no-renames",
	}, prepare: guardObjects},
	// Not diff-index, which prints nothing when all is well, as a dead git does.
	Staged: {
		argv: []string{
			"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--untracked-files=no", "--ignore-submodules=dirty", "--no-renames",
		},
		prepare: guardObjects,
		reduce:  whole(stagedOnly),
	},
	Files:      {argv: []string{"ls-files", "--stage", "-v", "-z"}, prepare: guardObjects},
	Recheck:    {argv: []string{"ls-files", "--cached", "--modified", "-t", "-z"}, prepare: scratchIndex},
	Attributes: {argv: []string{"check-attr", "-z", "--stdin", "filter"}, prepare: guardObjects},
	Ignores:    {argv: []string{"check-ignore", "-z", "--stdin", "--no-index"}},
	// Never --ignore-missing: it would turn a missing tip into "pushed".
	Commits: {argv: []string{"rev-list", "--timestamp", "--parents", "--boundary", "--stdin"}, line: revision},
	Count:   {argv: []string{"rev-list", "--count", "--stdin"}, line: revision},
	History: {argv: []string{"rev-list", "--parents", "--topo-order", "--stdin"}, line: revision},
	// One process, where rev-list and diff-tree would each unpack every commit.
	Landings: {
		argv: slices.Concat([]string{"--literal-pathspecs", "-c", "core.deltaBaseCacheLimit=8m"}, safeLog,
			[]string{"--format=%H", "--full-history", "--no-relative", "-O/dev/null", "--stdin"}, rawDiff),
		args:   pathspec,
		line:   revision,
		reduce: landings,
	},
	Since: {argv: []string{"rev-list", "--all"}, args: matching(digits, "--max-age=")},
	Describe: {
		argv:   []string{"rev-list", "--no-walk=unsorted", "--no-commit-header", "--format=%H%x00%ct%x00%ce%x00%s%x00", "--stdin"},
		line:   objectID,
		reduce: whole(redact),
	},
	// --always names every commit, so that a missing one is noticed.
	Writes: {argv: append([]string{"diff-tree", "--stdin", "--always"}, rawDiff...), line: pair},
	Carries: {
		argv:   []string{"cat-file", "--batch=%(objectname) %(objectsize) %(rest)"},
		reduce: carries,
	},
	// No plumbing prints reflog messages.
	Reflog: {
		argv:   slices.Concat(safeLog, []string{"--walk-reflogs", "--no-patch", "--date=unix", "--format=%H%x00%gD%x00%gs%x00", "--stdin", "--"}),
		line:   refName,
		reduce: whole(redact),
	},
	Remote: {
		argv:    []string{"ls-remote", "--symref", "--upload-pack=git-upload-pack"},
		args:    func(args []string) ([]string, error) { return afterDashes(args[:min(1, len(args))]) },
		prepare: allowNetwork,
	},
	CommittedSettings: {
		argv:   []string{"cat-file", "--batch=%(objecttype) %(objectsize)"},
		reduce: committedSettings,
	},
}

// fileTable holds the questions that need no process.
var fileTable = map[Op]fileOp{
	Resolve:   resolve,
	Kinds:     kinds,
	Entries:   entries,
	Read:      read,
	Walk:      walk,
	Index:     index,
	Frontier:  frontier,
	Same:      same,
	Blobs:     blobs,
	Measure:   measure,
	Settings:  settings,
	Lock:      lock,
	Processes: processes,
	Alive:     alive,
	Clock:     clock,
}

// stagedOnly drops a status's changes between index and files, which with no working tree are all of them.
func stagedOnly(status string) string {
	records := strings.SplitAfter(status, "\x00")
	return strings.Join(slices.DeleteFunc(records, func(r string) bool { return strings.HasPrefix(r, "1 .") }), "")
}
