package gate_test

import (
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/gittest"
	"github.com/converge-gate/converge-gate/report"
)

func TestWorktreeJudgesOnlyItsOwnWork(t *testing.T) {
	runStates(t, func(w *gittest.World, o gate.Options) (report.Report, error) {
		o.Dir = w.Tree + "/src"
		return gate.Worktree(t.Context(), o)
	}, map[string]state{
		"others' work": {script: `echo x >>notes.txt; git stash -q; git worktree add -q --detach .wt/b; echo x >.wt/b/new
			mkdir .wt/plain; echo x >.wt/plain/f; cd "$CLONE"; commit a 1; echo x >new`},
		"its own lock and ignored files": {script: `git worktree lock .; echo x >a.env`},
		"a precious file":                {script: `echo x >a.env`, options: gate.Options{Precious: []string{"*.env"}}, want: []string{"ignored"}},
		"strictly":                       {script: `git worktree lock .`, options: gate.Options{Strict: true}, want: []string{"locked"}},
		"its files and commits":          {script: `commit a 1; echo x >new`, want: []string{"uncommitted", "unpushed"}},
		"a repository made in it":        {script: `git init -q made; cd made; commit a 1`, want: []string{"unaccounted"}},
	})
}

func TestASummaryNamesEachDifferentReasonOnce(t *testing.T) {
	w := gittest.New(t)
	w.In(w.Clone, `for i in 1 2 3 4 5 6 7; do git switch -q -c b$i; commit a $i; done; git branch b1-again b1; git branch c b1`)
	const want = "7 unpushed commits; 1 unpushed commit (3 times); 2 unpushed commits; 3 unpushed commits; 4 unpushed commits; 2 more reasons"
	if r, err := gate.Check(t.Context(), gate.Options{Dir: w.Clone}); err != nil || r.Sites[0].WouldLose != want {
		t.Errorf("%q, %v", r.Sites[0].WouldLose, err)
	}
}
