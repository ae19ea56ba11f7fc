package reporttext_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/report"
)

func TestJoinedRemediesKeepTheirFlagsAndNames(t *testing.T) {
	const dir = "/src/it's here"
	flags := []string{"--allow", "uncommitted:a b", "--since", "/runs/\n ##[x"}
	for _, names := range [][]string{{"files:."}, {"files:a b", `files:it's \`, "refs/heads/x"}, {"files:.", "-lib:refs/heads/x"}} {
		var holdings []report.Holding
		for _, name := range names {
			holdings = append(holdings, report.Holding{Remedy: finding.SaveCommand(dir, flags, name)})
		}
		deep := finding.SaveCommand(dir, []string{"--deep"}, "1a2b3c4d5e")
		var got []string
		for _, c := range reporttext.JoinRemedies(append(holdings, report.Holding{}, report.Holding{Remedy: deep})) {
			got = append(got, c.Unattended())
		}
		if diff := cmp.Diff([]string{finding.SaveCommand(dir, flags, names...), deep}, got); diff != "" {
			t.Error(diff)
		}
	}
}
