package probe

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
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
	// run replaces the one process, for a question that takes several. Its arguments are those of argv.
	run func(ctx context.Context, q Question, args []string, call invocation) (Answer, error)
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
	safeLog    = []string{"log", "--no-show-signature", "--no-notes", "--no-mailmap", "--no-color", "--no-decorate"}
	listRemote = []string{"ls-remote", "--symref", "--upload-pack=git-upload-pack"}
	// rawDiff compares object ids and reads no file. With -c a merge writes what differs from all its parents.
	rawDiff = []string{
		"-r", "-z", "--raw", "--root", "-c", "--no-renames", "--no-abbrev", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none",
	}
)

// rawLog lists what each commit of a range wrote.
func rawLog(format string) []string {
	return slices.Concat([]string{"--literal-pathspecs", "-c", "core.deltaBaseCacheLimit=8m"}, safeLog,
		[]string{"--format=" + format, "--full-history", "--no-relative", "-O/dev/null", "--stdin"}, rawDiff)
}

// The commands of the merge question. They run in a scratch repository, and write only there.
var (
	scratchImport  = []string{"fast-import", "--quiet", "--depth=0"}
	scratchMerge   = []string{"merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", "ours", "theirs"}
	scratchCompare = []string{"diff-tree", "-z", "--name-only", "expected"}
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
	Commits:   {argv: []string{"rev-list", "--timestamp", "--parents", "--boundary", "--stdin"}, line: revision},
	Unfetched: {argv: []string{"rev-list", "--count", "--stdin", "--not", "--remotes", "--glob=refs/prefetch/*"}, line: objectID},
	Horizon:   {argv: []string{"rev-list", "--timestamp", "--max-count=1001", "--stdin"}, line: revision, reduce: whole(countAndLast)},
	Count:     {argv: []string{"rev-list", "--count", "--stdin"}, line: revision},
	History:   {argv: []string{"rev-list", "--parents", "--topo-order", "--stdin"}, line: revision},
	// One process, where rev-list and diff-tree would each unpack every commit.
	Landings: {argv: rawLog("%H"), args: pathspec, line: revision, reduce: landings},
	Changes:  {argv: rawLog("%H %ct"), args: pathspec, line: revision, reduce: changes},
	Renames: {
		argv: []string{"diff-tree", "--stdin", "--always", "-r", "-z", "--name-status", "-M", "-l0", "--diff-filter=R", "--no-ext-diff", "--no-textconv"},
		line: pair,
	},
	MergeBase: {argv: []string{"merge-base", "--octopus"}, args: objectIDs},
	Merge:     {argv: []string{"cat-file", "--batch=%(objectsize)", "--buffer"}, line: objectID, run: runMerge},
	Untouched: {argv: []string{"cat-file", "--batch=%(objectsize)", "--buffer"}, line: objectID, reduce: untouched},
	Trees: {
		argv:   []string{"rev-list", "--boundary", "--no-commit-header", "--format=%H %T", "--stdin"},
		line:   revision,
		reduce: withTrees,
	},
	Taggers:  {argv: []string{"cat-file", "--batch=%(objectsize)", "--buffer"}, line: objectID, reduce: eachObject(4096, tagger)},
	Pointers: {argv: []string{"cat-file", "--batch=%(objectsize)", "--buffer"}, line: objectID, reduce: eachObject(1024, pointee)},
	Since:    {argv: []string{"rev-list", "--all"}, args: matching(digits, "--max-age=")},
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
	Parents: {argv: []string{"rev-list", "--no-walk=unsorted", "--timestamp", "--parents", "--stdin"}, line: objectID},
	Versions: {
		argv:   []string{"ls-tree", "-r", "-z", "--full-tree"},
		args:   matching(regexp.MustCompile(`^[0-9a-f]{40,64}$`), ""),
		reduce: versions,
	},
	Sizes: {argv: []string{"cat-file", "--batch-check=%(objectsize)"}, line: objectID},
	Earlier: {
		argv: []string{"rev-parse", "--verify", "--quiet"},
		args: matching(regexp.MustCompile(`^refs/[^\n]+@\{[0-9]+\}$`), ""),
	},
	Mainline: {argv: []string{"rev-list", "--first-parent", "--parents", "--stdin"}, line: revision, reduce: whole(lastLine)},
	Pinned: {
		argv: slices.Concat([]string{"--literal-pathspecs"}, safeLog,
			[]string{"--max-count=1", "--format=%H", "--no-patch", "--no-renames", "--no-follow", "--no-relative", "--ignore-submodules=none", "--stdin"}),
		args: func(args []string) ([]string, error) {
			if len(args) != 2 || !objectID(args[0]) {
				return nil, errors.New("the question names no commit and path")
			}
			return []string{"--find-object=" + args[0], "--", args[1]}, nil
		},
		line: objectID,
	},
	// No plumbing prints reflog messages.
	Reflog: {
		argv:   slices.Concat(safeLog, []string{"--walk-reflogs", "--no-patch", "--date=unix", "--format=%H%x00%gD%x00%gs%x00", "--stdin", "--"}),
		line:   refName,
		reduce: whole(redact),
	},
	Remote: {
		argv:    listRemote,
		args:    remoteName,
		prepare: allowNetwork,
	},
	PushRemote: {
		argv:    []string{"remote", "get-url", "--push", "--all"},
		args:    remoteName,
		line:    digits.MatchString,
		prepare: allowNetwork,
		run:     runPushRemote,
	},
	CommittedSettings: {
		argv:   []string{"cat-file", "--batch=%(objecttype) %(objectsize)"},
		reduce: committedSettings,
	},
}

// stagedOnly drops a status's changes between index and files, which with no working tree are all of them.
func stagedOnly(status string) string {
	records := strings.SplitAfter(status, "\x00")
	return strings.Join(slices.DeleteFunc(records, func(r string) bool { return strings.HasPrefix(r, "1 .") }), "")
}

func countAndLast(lines string) string {
	return strconv.Itoa(strings.Count(lines, "\n")) + " " + lastLine(lines)
}

func lastLine(lines string) string {
	return lines[strings.LastIndexByte(strings.TrimSuffix(lines, "\n"), '\n')+1:]
}

func objectIDs(args []string) ([]string, error) {
	if i := slices.IndexFunc(args, func(arg string) bool { return !objectID(arg) }); i >= 0 {
		return nil, fmt.Errorf("%q is no object id", args[i])
	}
	return args, nil
}
