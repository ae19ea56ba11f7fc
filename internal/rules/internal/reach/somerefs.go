package reach

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/converge-gate/converge-gate/internal/format/checkpoint"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/evidence"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
)

// The hook checks one worktree every time that an agent stops, and the clone may have thousands of
// branches. So such a reading first lists only the refs that matter to that worktree's branch. This is
// safe, because less evidence can only put more at risk. If a commit is then at risk that one of the
// other refs might clear, [Ask] starts again with all refs.

// ListRefs lists the refs ahead of [Ask]. Call it before any working tree is read. Work that moves between
// a working tree and a ref during the reading is then either seen in one of them, or noticed by the second
// look.
func ListRefs(t *inquiry.Task, f *forest.Forest, scope Scope, options Options) {
	if f.Root.Askable() {
		t.Prefetch(refsQuestion(f, patternsForOneWorktree(f, scope, options)))
	}
}

func refsQuestion(f *forest.Forest, patterns []string) probe.Question {
	q := f.Root.Git().Question(probe.Refs)
	q.Args = probe.ListOf(patterns...)
	return q
}

// patternsForOneWorktree returns the patterns of the refs to list, or nil to list all. It limits the
// listing only in the usual layout: one worktree that is on a branch, and one remote with git's default
// refspec, apart from those that save adds for its checkpoints.
func patternsForOneWorktree(f *forest.Forest, scope Scope, options Options) []string {
	config := f.Config.Value
	names := slices.DeleteFunc(config.Subsections("remote"), func(name string) bool { return name == "" })
	if !scope.Alone || options.Deep || options.Live || len(scope.Sites) != 1 || len(names) != 1 {
		return nil
	}
	own, home := scope.Sites[0].Admin.Branch, "refs/remotes/"+names[0]+"/"
	branch, onBranch := strings.CutPrefix(own, "refs/heads/")
	refspecs := slices.DeleteFunc(config.All("remote", names[0], "fetch"), func(spec string) bool {
		return strings.HasPrefix(spec, "+"+checkpoint.Prefix) && strings.Contains(spec, ":"+home+"checkpoints")
	})
	usual := slices.Equal(refspecs, []string{"+refs/heads/*:" + home + "*"})
	if !onBranch || !usual || len(options.Targets) > 0 || len(config.Subsections("svn-remote")) > 0 {
		return nil
	}
	patterns := slices.Concat(perWorktree, []string{own, "refs/stash", "refs/remotes/pull", "refs/pipelines"})
	// To push the branch, the gate must know which other refs its name could mean, such as a tag of the same
	// name, and which it would clash with, such as origin/a for the branch a/b.
	for _, prefix := range []string{"refs/", "refs/tags/", "refs/remotes/"} {
		patterns = append(patterns, exactPattern(prefix+branch))
	}
	for dir := range paths.Upward(path.Dir(branch)) {
		patterns = append(patterns, exactPattern(home+dir))
	}
	upstream := strings.TrimPrefix(config.Get("branch", branch, "merge"), "refs/heads/")
	checkpoints := []string{"checkpoint*", "checkpoint*/**"}
	for _, name := range slices.Concat([]string{branch, upstream, "HEAD", "main", "master"}, checkpoints, evidence.UsualTargets()) {
		if name != "" {
			patterns = append(patterns, home+name)
		}
	}
	return patterns
}

// exactPattern returns a "git for-each-ref" pattern that matches one ref, and not the refs under it. A
// plain refs/tags/v1 would also match refs/tags/v1/rc, but refs/tags/v\1 does not, because a backslash
// turns the pattern into a glob. Git reads every ref that starts with the text before the backslash, so
// the backslash goes as late as possible.
func exactPattern(ref string) string {
	_, last := utf8.DecodeLastRuneInString(ref)
	return ref[:len(ref)-last] + `\` + ref[len(ref)-last:]
}

// sameAsWithAllRefs reports whether a result from only some refs is the one that all refs would give.
func (r *Result) sameAsWithAllRefs(t *inquiry.Task) bool {
	if !r.repo.common.Settled() {
		return true // git failed, and would fail again
	}
	// If origin/HEAD points to a ref that was not listed, the default branch has an unusual name and was
	// missed.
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
	// Have git count the commits at risk against all tracking refs. The same count means that no other ref
	// clears any.
	unreached := inquiry.Get(t, r.repo.forest.Root.Ledger(), r.repo.git.Question(probe.Unfetched, atRisk.Sorted()...), parse.Number)
	return unreached.OK && unreached.Value == len(r.ranges.local.Reach(atRisk.Sorted()...))
}
