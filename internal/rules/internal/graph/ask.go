package graph

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// Ask returns the commits that from reaches and not does not, or nil if git refused.
// objects is another object directory to read as well, or "".
func Ask(t *inquiry.Task, l *inquiry.Ledger, git inquiry.Git, objects string, from, not Set) *Graph {
	if len(from) == 0 {
		return New(nil)
	}
	q := git.Question(probe.Commits, Span(from, not)...)
	q.Objects = objects
	got := inquiry.Get(t, l, q, parse.Commits)
	if !got.OK {
		return nil
	}
	if len(got.Value) > 0 {
		return New(got.Value, got.Answer)
	}
	// An empty list is also what a dead git prints. A count of zero is not.
	q.Op = probe.Count
	count := inquiry.Get(t, l, q, func(s string) (int, error) {
		n, err := parse.Number(s)
		if n != 0 {
			err = fmt.Errorf("it counts %d commits in a range that it listed as empty", n)
		}
		return n, err
	})
	if !count.OK {
		return nil
	}
	return New(nil, got.Answer, count.Answer)
}

// AskWrites lists what each line's commit wrote.
func AskWrites(t *inquiry.Task, l *inquiry.Ledger, git inquiry.Git, lines []string) inquiry.Got[[]parse.Diff] {
	if len(lines) == 0 {
		return inquiry.Got[[]parse.Diff]{OK: true}
	}
	return inquiry.Get(t, l, git.Question(probe.Writes, lines...), parse.Counted(len(lines), parse.Diffs))
}

// Floor returns a commit that all of some commits reach, or none. They are given with their times. The
// oldest of them would not do: it need not lie under the others, and would then hide some of their history.
func Floor(t *inquiry.Task, l *inquiry.Ledger, git inquiry.Git, commits map[string]int64) Set {
	const mostOperands = 200
	if len(commits) == 0 {
		return nil
	}
	// From the newest down, git walks the history between them once.
	ids := slices.SortedFunc(maps.Keys(commits), func(x, y string) int { return cmp.Or(cmp.Compare(commits[y], commits[x]), cmp.Compare(x, y)) })
	floor := ids[0]
	for chunk := range slices.Chunk(ids[1:], mostOperands) {
		floor = CommonAncestor(t, l, git, append([]string{floor}, chunk...))
		if floor == "" {
			return nil
		}
	}
	return Set{floor: true}
}

// CommonAncestor returns "" if there is none, as in a shallow clone.
func CommonAncestor(t *inquiry.Task, l *inquiry.Ledger, git inquiry.Git, ids []string) string {
	q := git.Question(probe.MergeBase)
	q.Args = probe.ListOf(ids...)
	if found := inquiry.Get(t, l, q, parse.History, 1).Value; len(found) > 0 {
		return found[0].ID
	}
	return ""
}
