package finding_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/converge-gate/converge-gate/internal/rules/finding"
)

func TestWhatDoesNotFitIsSummedUp(t *testing.T) {
	var items []finding.Item
	for name, n := range map[string]int{"a/%02d.txt": 15, "gen/x/%d.js": 30, "gen/y/%d.js": 10, "img/%d.png": 9, "z%d": 8, "x/%d.c": 7, "y/%d.d": 2, "y/%d.e": 1} {
		for i := range n {
			items = append(items, finding.Item{Name: fmt.Sprintf(name, i), State: finding.New})
		}
	}
	f := finding.Finding{}.OfFiles(finding.Wording{Noun: "file"}, items)
	want := []string{
		"a/14.txt (new)", "and 40 more new .js files under gen/", "and 9 more new .png files under img/",
		"and 8 more new files at the top", "and 7 more new .c files under x/", "and 3 other files",
	}
	if diff := cmp.Diff(want, f.Items[14:]); diff != "" || !f.SumsUp() || f.Count != len(items) {
		t.Errorf("%d files: %s", f.Count, diff)
	}
}

func TestAFindingIsRestatedForSomeOfItsFiles(t *testing.T) {
	gone, edited := finding.Item{Name: "a", State: finding.Deleted}, finding.Item{Name: "b", State: finding.Modified}
	f := finding.Finding{}.OfFiles(finding.Wording{Noun: "file", Where: " here"}, []finding.Item{gone, edited})
	f.Message = "in submodule s, " + f.Message
	got := []string{f.Message, f.About([]finding.Item{gone}).Message, f.About([]finding.Item{edited}).Message}
	want := []string{"in submodule s, 2 files (1 deleted) here: b, a", "in submodule s, 1 file (deleted) here: a", "in submodule s, 1 file here: b"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
