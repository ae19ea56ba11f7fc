package reporttext_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/verdict"
)

func TestWhatAFindingListsFollowsFromItsCodeAndCount(t *testing.T) {
	many := slices.Repeat([]string{"f"}, 20)
	for name, c := range map[string]struct {
		code   verdict.Code
		items  []string
		count  int
		listed int
		rest   string
	}{
		"one file":                   {verdict.Uncommitted, []string{"a (1)"}, 1, 0, ""},
		"two files":                  {verdict.Uncommitted, []string{"a", "b"}, 2, 2, ""},
		"a directory is not a cut":   {verdict.Ignored, []string{"out/ (12 files)"}, 12, 1, ""},
		"more files than reported":   {verdict.Uncommitted, many, 40, 20, "… 40 in all"},
		"one commit":                 {verdict.Unpushed, []string{"a"}, 1, 1, ""},
		"more commits than reported": {verdict.Squashed, []string{"a"}, 3, 1, "… 3 in all"},
		"a stash entry":              {verdict.Stash, []string{"a"}, 1, 0, ""},
	} {
		for _, message := range []string{"other words", strings.Join(c.items, ", ")} {
			f := reporttext.NewFinding(verdict.Reason{Code: c.code, Message: message, Items: c.items, Count: c.count})
			if len(f.Items) != c.listed || f.Rest() != c.rest {
				t.Errorf("%s, worded %q: lists %q and ends %q", name, message, f.Items, f.Rest())
			}
		}
	}
}

func TestEachMediumShowsTheSameFinding(t *testing.T) {
	f := reporttext.NewFinding(verdict.Reason{
		Code: verdict.Unpushed, Site: "a", Message: "3 commits", Items: []string{"c1"}, Count: 3, Hint: "push", Probes: []int{4},
	})
	var page reporttext.Page
	var text strings.Builder
	page.Finding("", f)
	if err := page.Print(&text); err != nil {
		t.Fatal(err)
	}
	for got, want := range map[string]string{
		text.String(): "unpushed: 3 commits\n  c1\n  … 3 in all\n  hint: push\n",
		f.Markdown():  "- **unpushed** in `a`: 3 commits\n  - `c1`\n  - … 3 in all\n  - Hint: push\n  - Probes: `#4`\n",
		f.Plain():     "a: 3 commits\nHint: push",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFindingNamesItsWaiverOrTheNarrowestOne(t *testing.T) {
	blocks := verdict.Reason{Code: verdict.Uncommitted, Site: "a", Message: "2 files", ToWaive: []string{"uncommitted:a b", "uncommitted:bin/"}}
	waived := blocks
	waived.Waived = true
	waived.WaivedBy = []verdict.Waiver{{Allow: "uncommitted", Source: verdict.ByConfig, Where: "c.toml", Reason: "generated"}}
	for _, c := range []struct {
		reason       verdict.Reason
		want, absent string
	}{
		{blocks, "--allow 'uncommitted:a b' --allow uncommitted:bin/", "aived by"},
		{waived, "aived by uncommitted in c.toml: generated", "--allow"},
	} {
		f, page, text := reporttext.NewFinding(c.reason), &reporttext.Page{}, &strings.Builder{}
		page.Finding("", f)
		if err := page.Print(text); err != nil {
			t.Fatal(err)
		}
		for _, got := range []string{text.String(), f.Markdown()} {
			if !strings.Contains(got, c.want) || strings.Contains(got, c.absent) {
				t.Errorf("got %q, want %q in it", got, c.want)
			}
		}
	}
}
