package cases_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/converge-gate/converge-gate/internal/test/cases"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
)

var update = flag.Bool("update", false, "rewrite the table in docs/cases.md")

func TestTheDocsHaveTheCurrentTable(t *testing.T) {
	const marker = "<!-- The rest is generated from the scripts. -->\n"
	file := filepath.Join(gittest.ProjectRoot(), "docs", "cases.md")
	page, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	want, err := cases.Table(table(t))
	if err != nil {
		t.Fatal(err)
	}
	manual, got, _ := strings.Cut(string(page), marker)
	if *update {
		if err := os.WriteFile(file, []byte(manual+marker+want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("run go test ./internal/test/cases -run Docs -update (-want +got):\n%s", diff)
	}
}
