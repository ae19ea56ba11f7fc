package gate_test

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/gittest"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

func TestMain(m *testing.M) { gittest.Main(m) }

// read runs a reader, and makes sure that it changed nothing and that its transcript replays.
func read(t *testing.T, w *gittest.World, o gate.Options, reader func(gate.Options) (report.Report, error)) report.Report {
	t.Helper()
	var transcript bytes.Buffer
	o.TranscriptTo = &transcript
	before, err := gittest.Snapshot(w.Root)
	if err != nil {
		t.Fatal(err)
	}
	r, err := reader(o)
	if err != nil {
		t.Fatal(err)
	}
	after, err := gittest.Snapshot(w.Root)
	if diff := cmp.Diff(before, after); err != nil || diff != "" {
		t.Errorf("the reading changed the repository: %v\n%s", err, diff)
	}
	recorded, err := transcripts.Read(&transcript)
	if err != nil {
		t.Fatal(err)
	}
	if v := gate.Verify(t.Context(), recorded); v.Status != gate.Reproduced {
		t.Errorf("%+v", v)
	}
	return r
}

// blocking returns the sorted codes of the reasons that were not waived.
func blocking(r report.Report) []string {
	var codes []string
	for _, reason := range r.Reasons() {
		if !reason.Waived {
			codes = append(codes, string(reason.Code))
		}
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}

// A state is a script for the worktree, and the codes that then block.
type state struct {
	script  string
	options gate.Options
	want    []string
}

func runStates(t *testing.T, reader func(*gittest.World, gate.Options) (report.Report, error), states map[string]state) {
	for name, s := range states {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := gittest.New(t)
			w.Sh(s.script)
			// A script names another directory to ask about in $ROOT/target.
			if target, err := os.ReadFile(w.Root + "/target"); err == nil {
				w.Clone = strings.TrimSpace(string(target))
				w.Tree = w.Clone
			}
			s.options.Bare = strings.ReplaceAll(s.options.Bare, "$ROOT", w.Root)
			r := read(t, w, s.options, func(o gate.Options) (report.Report, error) { return reader(w, o) })
			if diff := cmp.Diff(s.want, blocking(r)); diff != "" || (r.Outcome.ExitCode() == 0) != (s.want == nil) {
				t.Errorf("%s\n%s\n%+v", r.Outcome, diff, r.Reasons())
			}
		})
	}
}

func TestWorktreeJudgesOnlyItsOwnWork(t *testing.T) {
	runStates(t, func(w *gittest.World, o gate.Options) (report.Report, error) {
		o.Dir = w.Tree + "/src"
		return gate.Worktree(t.Context(), o)
	}, map[string]state{
		"others' work": {script: `echo x >>notes.txt; git stash -q; git worktree add -q --detach .wt/b; echo x >.wt/b/new
			mkdir .wt/plain; echo x >.wt/plain/f; cd "$CLONE"; commit a 1; echo x >new`},
		"its own lock and ignored files": {script: `git worktree lock .; echo x >a.env`},
		"a precious file":                {`echo x >a.env`, gate.Options{Precious: []string{"*.env"}}, []string{"ignored"}},
		"strictly":                       {`git worktree lock .`, gate.Options{Strict: true}, []string{"locked"}},
		"its files and commits":          {script: `commit a 1; echo x >new`, want: []string{"uncommitted", "unpushed"}},
		"a repository made in it":        {script: `git init -q made; cd made; commit a 1`, want: []string{"unaccounted"}},
	})
}

func checkClone(t *testing.T) func(*gittest.World, gate.Options) (report.Report, error) {
	return func(w *gittest.World, o gate.Options) (report.Report, error) {
		o.Dir = w.Clone
		return gate.Check(t.Context(), o)
	}
}

func codes(names ...string) []string { return names }

// here makes the script's working directory the one that is asked about.
const here = `; pwd -P >"$ROOT/target"`

func TestASummaryNamesEachDifferentReasonOnce(t *testing.T) {
	w := gittest.New(t)
	w.In(w.Clone, `for i in 1 2 3 4 5 6 7; do git switch -q -c b$i; commit a $i; done; git branch b1-again b1; git branch c b1`)
	const want = "7 unpushed commits; 1 unpushed commit (3 times); 2 unpushed commits; 3 unpushed commits; 4 unpushed commits; 2 more reasons"
	if r, err := gate.Check(t.Context(), gate.Options{Dir: w.Clone}); err != nil || r.Sites[0].WouldLose != want {
		t.Errorf("%q, %v", r.Sites[0].WouldLose, err)
	}
}
