package rescue

import (
	"testing"

	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/report"
)

func TestAWorktreeOnAShareFindsItsRepository(t *testing.T) {
	const common = "//srv/share/ws/.git"
	x := &checkout{run: &run{}}
	x.found.Stores = []finding.Store{{CommonDir: common}}
	x.found.Report.Files = []report.Files{{GitDir: common + "/worktrees/a", Paths: []string{"new"}}}
	if planned := x.plan(); len(planned) != 1 || len(planned[0].trees) != 1 {
		t.Errorf("planned %v, and gave up on %v", planned, x.result.NotSaved)
	}
}
