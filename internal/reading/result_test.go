package reading_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

func TestMain(m *testing.M) { gittest.Main(m) }

func TestAResultHasEveryRawItemAndItsHolding(t *testing.T) {
	w := gittest.New(t)
	w.Sh(`git switch -q -c '"quoted'; commit a 1; for i in $(seq 10 39); do echo x >"$(printf 'tab\t%s' $i)"; done`)
	result, err := reading.Run(t.Context(), reading.Options{Dir: w.Clone}, reading.Question{Command: report.CheckCommand})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(result.Report.Reasons(), finding.Reasons(result.Findings)); diff != "" {
		t.Error(diff)
	}
	var files []string
	for i := 10; i < 40; i++ {
		files = append(files, fmt.Sprintf("tab\t%d", i))
	}
	want := map[verdict.Code][]string{verdict.Uncommitted: files, verdict.Unpushed: {`refs/heads/"quoted`}}
	got := map[verdict.Code][]string{}
	for _, f := range result.Findings {
		for _, item := range f.All {
			got[f.Code] = append(got[f.Code], item.Name)
		}
		if !slices.ContainsFunc(result.Holdings, func(h finding.Holding) bool { return h.ID == f.Holding && h.Code == f.Code }) {
			t.Errorf("no holding is %+v", f.Holding)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
