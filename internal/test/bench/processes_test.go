package bench

import (
	"bytes"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

func countProcesses(t *testing.T, w workload) int {
	t.Helper()
	var out bytes.Buffer
	r, err := gate.Check(t.Context(), gate.Options{Dir: w.build(t)[0], TranscriptTo: &out})
	if err != nil || r.Outcome != report.Unconverged {
		t.Fatalf("%s: %s, %v", w.name, r.Outcome, err)
	}
	recorded, err := transcripts.Read(&out)
	if err != nil {
		t.Fatal(err)
	}
	return recorded.End.GitProcesses
}

func TestProcessesAreConstantInBranchesAndOneForEachSite(t *testing.T) {
	// Under reftable a site costs two more, for its branch and its own refs.
	t.Setenv("GIT_DEFAULT_REF_FORMAT", "files")
	small := workload{name: "small", worktrees: 3, dirty: 2, files: 20, dirs: 4, commits: 100, branches: 10, unpushed: 5}
	few := countProcesses(t, small)
	if budget := 1 + small.worktrees + 19; few > budget {
		t.Errorf("%d processes, over the budget of %d", few, budget)
	}
	if got := countProcesses(t, small.with("branches", func(w *workload) { w.branches, w.unpushed = 200, 100 })); got != few {
		t.Errorf("twenty times the branches take %d processes, want %d as before", got, few)
	}
	if got := countProcesses(t, small.with("sites", func(w *workload) { w.worktrees, w.dirty = 9, 6 })); got != few+6 {
		t.Errorf("six more sites take %d processes, want %d", got, few+6)
	}
}
