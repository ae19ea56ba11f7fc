package git

import (
	"errors"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/probe"
)

// A readRow is the command for one question. A question supplies operands, never flags: operands
// come after "--" or must match a pattern, and so must each line of standard input, since newer
// versions of git take options there too.
type readRow struct {
	argv []string
	// args turns the question's Args into operands. Without it they are not passed.
	args func([]string) ([]string, error)
	// line is the test that each line of Input must pass, unless Input is plain data.
	line func(string) bool
	// prepare gives the command more environment, and returns a function that cleans up after it.
	prepare func(probe.Question, *process) (func(), error)
}

var (
	// safeLog runs no gpg, and prints nothing that the config adds.
	safeLog     = []string{"log", "--no-show-signature", "--no-notes", "--no-mailmap", "--no-color", "--no-decorate"}
	readObjects = []string{"cat-file", "--batch=%(objectsize)", "--buffer"}
	listRemote  = []string{"ls-remote", "--symref", "--upload-pack=git-upload-pack"}
	// rawDiff compares object ids and reads no file. With -c a merge writes what differs from all its parents.
	rawDiff = []string{
		"-r", "-z", "--raw", "--root", "-c", "--no-renames", "--no-abbrev", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none",
	}
	// rawLog lists what each commit of a range wrote.
	rawLog = slices.Concat([]string{"--literal-pathspecs", "-c", "core.deltaBaseCacheLimit=8m"}, safeLog,
		[]string{"--format=%H %ct", "--full-history", "--no-relative", "-O/dev/null", "--stdin"}, rawDiff)
)

// The commands that a [MergeRepository] runs after it has read the blobs. They write only in that temporary directory.
var (
	scratchImport  = []string{"fast-import", "--quiet", "--depth=0"}
	scratchMerge   = []string{"merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", "ours", "theirs"}
	scratchCompare = []string{"diff-tree", "-z", "--name-only", "expected"}
)

// readTable is every command that a reading may run in a repository. Each only reads.
var readTable = map[probe.Op]readRow{
	probe.Version: {argv: []string{"version"}},
	// The caller picks the settings. With --get-regexp, git would spend half its time compiling the pattern.
	probe.Config: {argv: []string{"config", "-z", "--show-scope", "--list"}},
	// Asking for the type makes git fail on a ref whose object is missing.
	probe.Refs: {
		argv: []string{"for-each-ref", "--format=%(objectname) %(objecttype) %(refname) %(symref)"},
		args: afterDashes,
	},
	probe.Objects: {argv: []string{"cat-file", "--batch-check=%(objectname) %(objecttype)"}},
	probe.Branch:  {argv: []string{"symbolic-ref", "-q", "HEAD"}},
	probe.Status: {argv: []string{
		"status", "--porcelain=v2", "-z",
		"--branch", "--no-ahead-behind", // a header, since a dead git also prints nothing
		"--untracked-files=normal", "--ignored=matching", // whatever the config hides
		"--ignore-submodules=dirty", // a child status would run the submodule's filters
		"--no-renames",
	}, prepare: guardObjects},
	// Not diff-index, which prints nothing when all is well, as a dead git does.
	probe.Staged: {
		argv: []string{
			"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--untracked-files=no", "--ignore-submodules=dirty", "--no-renames",
		},
		prepare: guardObjects,
	},
	probe.Files:      {argv: []string{"ls-files", "--stage", "-v", "-z"}, prepare: guardObjects},
	probe.Recheck:    {argv: []string{"ls-files", "--cached", "--modified", "-t", "-z"}, prepare: scratchIndex},
	probe.Attributes: {argv: []string{"check-attr", "-z", "--stdin", "filter"}, prepare: guardObjects},
	probe.Ignores:    {argv: []string{"check-ignore", "-z", "--stdin", "--no-index"}},
	// Never --ignore-missing: it would turn a missing tip into "pushed".
	probe.Commits:   {argv: []string{"rev-list", "--timestamp", "--parents", "--boundary", "--stdin"}, line: revision},
	probe.Unfetched: {argv: []string{"rev-list", "--count", "--stdin", "--not", "--remotes", "--glob=refs/prefetch/*"}, line: parse.IsID},
	probe.Horizon:   {argv: []string{"rev-list", "--timestamp", "--max-count=1001", "--stdin"}, line: revision, args: matching(isNumber, "--max-age=")},
	probe.Count:     {argv: []string{"rev-list", "--count", "--stdin"}, line: revision},
	probe.History:   {argv: []string{"rev-list", "--parents", "--topo-order", "--stdin"}, line: revision},
	// One process, where rev-list and diff-tree would each unpack every commit.
	probe.Changes: {argv: rawLog, args: pathspec, line: revision},
	probe.Renames: {
		argv: []string{"diff-tree", "--stdin", "--always", "-r", "-z", "--name-status", "-M", "-l0", "--diff-filter=R", "--no-ext-diff", "--no-textconv"},
		line: pair,
	},
	probe.MergeBase: {argv: []string{"merge-base", "--octopus"}, args: objectIDs},
	probe.Merge:     {argv: readObjects, line: parse.IsID},
	probe.Untouched: {argv: readObjects, line: parse.IsID},
	probe.Trees: {
		argv: []string{"rev-list", "--boundary", "--no-commit-header", "--format=%H %T", "--stdin"},
		line: revision,
	},
	probe.Taggers:  {argv: readObjects, line: parse.IsID},
	probe.Pointers: {argv: readObjects, line: parse.IsID},
	probe.Sizes:    {argv: []string{"cat-file", "--batch-check=%(objectsize)"}, line: parse.IsID},
	probe.Since:    {argv: []string{"rev-list", "--all"}, args: matching(isNumber, "--max-age=")},
	probe.Describe: {
		argv: []string{"rev-list", "--no-walk=unsorted", "--no-commit-header", "--format=%H%x00%ct%x00%ce%x00%s%x00", "--stdin"},
		line: parse.IsID,
	},
	// --always names every commit, so that a missing one is noticed.
	probe.Writes:  {argv: append([]string{"diff-tree", "--stdin", "--always"}, rawDiff...), line: pair},
	probe.Parents: {argv: []string{"rev-list", "--no-walk=unsorted", "--timestamp", "--parents", "--stdin"}, line: parse.IsID},
	probe.Versions: {
		argv: []string{"--literal-pathspecs", "ls-tree", "-r", "-z", "--full-tree"},
		args: matching(parse.IsID, ""), prepare: narrowToInput,
	},
	probe.Earlier: {
		argv: []string{"rev-parse", "--verify", "--quiet"},
		args: matching(isReflogEntry, ""),
	},
	probe.Pinned: {
		argv: slices.Concat([]string{"--literal-pathspecs"}, safeLog,
			[]string{"--max-count=1", "--format=%H", "--no-patch", "--no-renames", "--no-follow", "--no-relative", "--ignore-submodules=none", "--stdin"}),
		args: func(args []string) ([]string, error) {
			if len(args) != 2 || !parse.IsID(args[0]) {
				return nil, errors.New("the question names no commit and path")
			}
			return []string{"--find-object=" + args[0], "--", args[1]}, nil
		},
		line: parse.IsID,
	},
	// No plumbing prints reflog messages.
	probe.Reflog: {
		argv: slices.Concat(safeLog, []string{"--walk-reflogs", "--no-patch", "--date=unix", "--format=%H%x00%gD%x00%gs%x00", "--stdin", "--"}),
		line: isRefName,
	},
	probe.Remote: {
		argv:    listRemote,
		args:    remoteName,
		prepare: allowNetwork,
	},
	probe.PushRemote: {
		argv:    []string{"remote", "get-url", "--push", "--all"},
		args:    remoteName,
		line:    isNumber,
		prepare: allowNetwork,
	},
	probe.CommittedSettings: {argv: []string{"cat-file", "--batch=%(objecttype) %(objectsize)"}},
}
