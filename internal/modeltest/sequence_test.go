//go:build unix

package modeltest

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// A sequence is what happens to the fixture, and how the gate is then asked.
type sequence struct {
	// steps are the arguments of step in testdata/steps.sh.
	steps []string
	// flag is given to every reading, and scope to removable.
	flag, scope string
	// then is what is done with a report of work at risk: "remedy", "rescue" or nothing.
	then string
}

func (s sequence) script() string { return "step " + strings.Join(s.steps, "\nstep ") + "\n" }

// GoString is how rapid prints a sequence that failed.
func (s sequence) GoString() string {
	return fmt.Sprintf("\n%s# flag %q, scope %q, then %q", s.script(), s.flag, s.scope, s.then)
}

// An episode is a few steps at one site, with a weight. Steps that only mean
// something together, such as a commit and its squash, would seldom meet by chance.
type episode struct {
	weight int
	steps  string
}

// In an episode FILE, LINE, BRANCH and SECRET are drawn once, each TEXT is new to
// the sequence, and each (a|b) is a choice. A step that starts with @ names another
// site. The simplest come first, for shrinking.
var episodes = []episode{
	{5, "nest"},
	{5, "write FILE (TEXT|TEXT|shared)"},
	{2, "(edit LINE TEXT|link FILE TEXT|chmod src/g|unlink src/g)"},
	{3, "(write|write|link) FILE TEXT; stage FILE; (|write FILE TEXT|unlink FILE|chmod FILE)"},
	{3, "flag src/g (assume-unchanged|skip-worktree); (|write src/g TEXT|write src/g TEXT|chmod src/g)"},
	{6, "(commit FILE TEXT|commit FILE shared|commit_edit LINE TEXT|commit_edit LINE shared)"},
	{8, "commit FILE TEXT; push"},
	{3, "(link FILE TEXT|chmod src/g|unlink src/g|edit LINE TEXT); commit_all; (|push|squash|rebase_merge)"},
	{4, "(|commit_all); push"},
	{2, "(commit_empty|amend|reset hard|reset soft)"},
	{4, "(edit LINE TEXT|write FILE TEXT); stash (push|-u|-u); (|||stash pop|stash drop)"},
	{4, "detach; (|commit FILE TEXT|commit FILE TEXT); (||push)"},
	{2, "branch BRANCH"},
	{2, "(|commit FILE TEXT); (tag v1|tag -m note v2|own_ref); (|push_tags|reset hard|drop_branch)"},
	{4, "(|commit FILE TEXT); (|push); (drop_branch|unpublish|unpublish|vanish)"},
	{7, "commit FILE TEXT; (|commit other TEXT|commit_edit LINE TEXT); (squash|squash|rebase_merge|true_merge)"},
	{6, "commit FILE TEXT; (commit FILE TEXT|commit FILE TEXT|revert); (|commit other TEXT); (squash|squash|rebase_merge)"},
	{2, "commit_edit LINE TEXT; upstream commit_edit (2|11|19) TEXT; (|merge origin/main); (squash|rebase_merge)"},
	{3, "commit FILE TEXT; commit other TEXT; (squash|rebase_merge); (revert|commit FILE TEXT|upstream revert|merge origin/main|amend)"},
	{2, "(squash|rebase_merge|fetch)"},
	{2, "upstream (commit FILE TEXT|commit FILE shared|commit_edit LINE shared|revert)"},
	{2, "(|commit FILE TEXT); revert"},
	{2, "commit FILE TEXT; branch topic; reset hard; (|commit other TEXT); cherry_pick @{-1}; (|push|squash)"},
	{2, "@login commit FILE TEXT; cherry_pick (login|login|BRANCH); (|push|rebase_merge)"},
	{2, "(|edit LINE TEXT); (rebase|merge origin/main|merge BRANCH)"},
	{1, "commit_edit LINE TEXT; upstream commit_edit LINE TEXT; (|push); (|write src/g TEXT); (rebase|merge origin/main)"},
	{3, "ignore (scratch|'*.log'|f|src); (|write scratch/plan TEXT|write run.log TEXT)"},
	{2, "write SECRET (TEXT|shared)"},
	{2, "@ws write SECRET TEXT; copy SECRET; (||write SECRET TEXT|@ws unlink SECRET)"},
	{4, "build (node_modules/x/index.js|src/node_modules/y|dist/out)"},
	{3, "lock; (||unlock)"},
	{7, "contain"},
	{4, "delete"},
	{3, "gc (never|now)"},
}

var (
	sites    = []string{"a", "a", "a", "a", "nested", "nested", "ws", "ws", "unignored", "beside", "login", "dist"}
	files    = []string{"f", "f", "src/g", "src/h", "scratch/plan", "'naïve name'"}
	lines    = []string{"3", "4", "10", "17"}
	branches = []string{"a", "a", "topic", "nested", "main"}
	secrets  = []string{".env", ".env", "src/local.env", ".claude/worktrees/notes.md"}
)

// pick draws evenly. Rapid's integers favour small values, which would undo the weights.
func pick[T any](t *rapid.T, from ...T) T {
	n := 0
	for range bits.Len(uint(len(from))) + 3 {
		if n *= 2; rapid.Bool().Draw(t, "bit") {
			n++
		}
	}
	return from[n*len(from)>>(bits.Len(uint(len(from)))+3)]
}

var anEpisode = rapid.Custom(func(t *rapid.T) []string {
	var weighted []string
	for _, e := range episodes {
		weighted = append(weighted, slices.Repeat([]string{e.steps}, e.weight)...)
	}
	site, text := pick(t, sites...), pick(t, weighted...)
	for strings.Contains(text, "(") {
		before, rest, _ := strings.Cut(text, "(")
		choices, after, _ := strings.Cut(rest, ")")
		text = before + pick(t, strings.Split(choices, "|")...) + after
	}
	text = strings.NewReplacer(
		"FILE", pick(t, files...), "LINE", pick(t, lines...), "BRANCH", pick(t, branches...), "SECRET", pick(t, secrets...),
	).Replace(text)
	var steps []string
	for step := range strings.SplitSeq(text, ";") {
		if step, elsewhere := strings.CutPrefix(strings.TrimSpace(step), "@"); elsewhere {
			steps = append(steps, step)
		} else if step != "" {
			steps = append(steps, site+" "+step)
		}
	}
	return steps
})

var aSequence = rapid.Custom(func(t *rapid.T) sequence {
	s := sequence{
		steps: slices.Concat(rapid.SliceOfN(anEpisode, 1, 16).Draw(t, "episodes")...),
		flag:  pick(t, "", "", "", "", "", "", "", "--strict", "--deep", "--live"),
		scope: pick(t, "", "", ".", ".", ".", ".claude/worktrees/a"),
		then:  pick(t, "", "", "", "", "remedy", "rescue"),
	}
	for i, step := range s.steps {
		s.steps[i] = strings.ReplaceAll(step, "TEXT", fmt.Sprint("text", i))
		if strings.HasSuffix(step, " vanish") {
			s.flag = "--live"
		}
	}
	return s
})
