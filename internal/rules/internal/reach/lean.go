package reach

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/evidence"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
)

// A reading of one worktree runs at every stop of an agent, in clones with thousands of branches.
// So it first lists only the refs that bear on that worktree's branch. Less evidence can only keep
// more: if something is then at risk that another ref might clear, it starts again with all of them.

// ListRefs takes the first look at the refs. It must come before any working tree is read, so
// that work which passes between the two is seen on one side, or seen to move.
func ListRefs(t *inquiry.Task, f *forest.Forest, scope Scope, options Options) {
	if f.Root.Askable() {
		t.Prefetch(refsQuestion(f, leanPatterns(f, scope, options)))
	}
}

func refsQuestion(f *forest.Forest, patterns []string) probe.Question {
	q := f.Root.Git().Question(probe.Refs)
	q.Args = probe.ListOf(patterns...)
	return q
}

// leanPatterns returns the refs to list, or nil for all. Only the usual layout is read leanly:
// one worktree on a branch, and one remote whose branches are all under refs/remotes.
func leanPatterns(f *forest.Forest, scope Scope, options Options) []string {
	config := f.Config.Value
	names := slices.DeleteFunc(config.Subsections("remote"), func(name string) bool { return name == "" })
	if !scope.Alone || options.Deep || options.Live || len(scope.Sites) != 1 || len(names) != 1 {
		return nil
	}
	own, home := scope.Sites[0].Admin.Branch, "refs/remotes/"+names[0]+"/"
	branch, onBranch := strings.CutPrefix(own, "refs/heads/")
	usual := slices.Equal(config.All("remote", names[0], "fetch"), []string{"+refs/heads/*:" + home + "*"})
	if !onBranch || !usual || len(options.Targets) > 0 || len(config.Subsections("svn-remote")) > 0 {
		return nil
	}
	patterns := slices.Concat(perWorktree, []string{own, "refs/stash", "refs/remotes/pull", "refs/pipelines"})
	// A remedy must know which other refs its branch's name could mean, or collide with.
	for _, prefix := range []string{"refs/", "refs/tags/", "refs/remotes/"} {
		patterns = append(patterns, exactly(prefix+branch))
	}
	for dir := range paths.Upward(path.Dir(branch)) {
		patterns = append(patterns, exactly(home+dir))
	}
	upstream := strings.TrimPrefix(config.Get("branch", branch, "merge"), "refs/heads/")
	for _, name := range append([]string{branch, upstream, "HEAD", "main", "master", "checkpoint", "checkpoint-*"}, evidence.UsualTargets()...) {
		if name != "" {
			patterns = append(patterns, home+name)
		}
	}
	return patterns
}

// exactly returns a pattern for one ref, and not for those under it. Any backslash makes it a glob.
// Git reads every ref that starts with the text before that, so it goes as late as it can.
func exactly(ref string) string {
	_, last := utf8.DecodeLastRuneInString(ref)
	return ref[:len(ref)-last] + `\` + ref[len(ref)-last:]
}

// suffices reports whether a lean result is the one that all the refs would give.
func (r *Result) suffices(t *inquiry.Task) bool {
	if !r.repo.common.Settled() {
		return true // a failure would only repeat
	}
	// A default branch under an unusual name was not listed.
	for _, ref := range r.repo.refs.Value {
		if ref.Target != "" && !r.Has(ref.Target) {
			return false
		}
	}
	atRisk := graph.Set{}
	for _, tip := range r.Tips {
		if tip.Disposition == report.LocalOnly {
			atRisk[tip.ID] = true
		}
	}
	if len(atRisk) == 0 || len(r.Targets) == 0 {
		return len(atRisk) == 0 && len(r.Targets) > 0
	}
	unreached := inquiry.Get(t, r.repo.forest.Root.Ledger(), r.repo.git.Question(probe.Unfetched, atRisk.Sorted()...), parse.Number)
	return unreached.OK && unreached.Value == len(r.ranges.local.Reach(atRisk.Sorted()...))
}
