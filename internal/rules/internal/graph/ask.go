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

// Ask reads the range of commits that from reaches and not does not. If git fails, Ask returns nil and the
// ledger has the reason. Unless objects is empty, it names a second object directory in which git may
// look.
func Ask(t *inquiry.Task, l *inquiry.Ledger, git inquiry.Git, objects string, from, not Set) *Graph {
	if len(from) == 0 {
		return New(nil)
	}
	q := git.Question(probe.Commits, RangeLines(from, not)...)
	q.Objects = objects
	got := inquiry.Get(t, l, q, parse.Commits)
	if !got.OK {
		return nil
	}
	if len(got.Value) > 0 {
		return New(got.Value, got.Answer)
	}
	// A git that died prints nothing too, and an empty range means that nothing is unpushed. So have git
	// confirm it by printing a count of zero.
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

// AskWrites returns one diff for each line. A line with one commit id asks what that commit wrote, and a
// line "A B" asks what changed from commit B to commit A.
func AskWrites(t *inquiry.Task, l *inquiry.Ledger, git inquiry.Git, lines []string) inquiry.Got[[]parse.Diff] {
	if len(lines) == 0 {
		return inquiry.Got[[]parse.Diff]{OK: true}
	}
	return inquiry.Get(t, l, git.Question(probe.Writes, lines...), parse.Counted(len(lines), parse.Diffs))
}

// CommonBase returns a set with one common ancestor of all the given commits, or an empty set if they have
// none. The map gives each commit's time. Callers use the result as the point at which a walk can stop.
//
//	  S---R
//	 /     \
//	F---Q---M    main
//
// For Q and R the result is F. Taking the oldest commit instead would be wrong. If that were R, the walk
// "main ^R" would leave out S, which Q does not reach, and in which a branch that forked at Q may have
// landed.
func CommonBase(t *inquiry.Task, l *inquiry.Ledger, git inquiry.Git, commits map[string]int64) Set {
	const mostOperands = 200
	if len(commits) == 0 {
		return nil
	}
	// With the newest commit first, git walks the history between the commits only once.
	ids := slices.SortedFunc(maps.Keys(commits), func(x, y string) int { return cmp.Or(cmp.Compare(commits[y], commits[x]), cmp.Compare(x, y)) })
	base := ids[0]
	for chunk := range slices.Chunk(ids[1:], mostOperands) {
		base = CommonAncestor(t, l, git, append([]string{base}, chunk...))
		if base == "" {
			return nil
		}
	}
	return Set{base: true}
}

// CommonAncestor returns a commit that all the given commits reach. It returns "" if there is none, as can
// happen in a shallow clone.
func CommonAncestor(t *inquiry.Task, l *inquiry.Ledger, git inquiry.Git, ids []string) string {
	q := git.Question(probe.MergeBase)
	q.Args = probe.ListOf(ids...)
	if found := inquiry.Get(t, l, q, parse.History, 1).Value; len(found) > 0 {
		return found[0].ID
	}
	return ""
}
