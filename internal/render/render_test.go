package render_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/converge-gate/converge-gate/internal/render"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// sample is a clone with a dirty and locked worktree called name, and two safe ones.
func sample(name string) report.Report {
	dirty := verdict.Reason{Kind: verdict.Holds, Code: verdict.Uncommitted, Site: name, Summary: "1 uncommitted file", Message: "1 uncommitted file: " + name}
	locked := verdict.Reason{Kind: verdict.CouldNotProve, Code: verdict.Locked, Site: name, Summary: "locked", Message: "locked: on a drive", Hint: "unlock it"}
	ignored := verdict.Reason{Kind: verdict.Holds, Code: verdict.Ignored, Site: ".", Summary: "1 ignored file", Message: "1 ignored file: .env", Hint: "unseen", Waived: true}
	return report.Report{
		Command: report.CheckCommand, Outcome: report.Unconverged, Transcript: "/runs/1/transcript.jsonl",
		Repository: report.Repository{Path: "/src/ws", Head: "0123456789abcdef"},
		Sites: []report.Site{
			{Path: ".", Outcome: report.Unconverged, Directory: new("/src/ws"), Reasons: []verdict.Reason{ignored, dirty, locked}},
			{Path: name, Parent: ".", Outcome: report.Unconverged, Directory: &name, Reasons: []verdict.Reason{dirty, locked}},
			{Path: name + "/in", Parent: name, Outcome: report.Converged, Directory: &name, Branch: "topic"},
			{Path: "gone", Parent: ".", Outcome: report.Converged},
		},
		Holdings: []report.Holding{
			{Kind: report.WorktreeHolding, Name: name, Disposition: report.Uncommitted, Code: verdict.Uncommitted, Remedy: "git save"},
			{Kind: report.BranchHolding, Name: "old", Disposition: report.LocalOnly, Code: verdict.Squashed, Waived: true, Remedy: "unseen"},
			{Kind: report.BranchHolding, Name: "main", Disposition: report.Integrated},
		},
	}
}

func text(t *testing.T, r report.Report, style render.Style) string {
	t.Helper()
	var out strings.Builder
	if err := render.Text(&out, r, style); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTextLeadsWithTheAnswerAndEndsWithWhatToType(t *testing.T) {
	const want = `unconverged: work exists only here: 1 uncommitted file

/src/ws at 0123456789
  .         at risk  1 ignored file (waived)
  ├─ a      at risk  1 uncommitted file; locked
  │  └─ in  safe     on topic
  └─ gone   safe     its directory is gone

At risk
  a
    uncommitted: 1 uncommitted file: a

Could not tell
  a
    locked: on a drive
      hint: unlock it

Waived
  . (the clone)
    ignored: 1 ignored file: .env

Saved elsewhere: 1 holding (1 integrated, 0 published)

To save the work, run
  # worktree a: uncommitted
  git save

Transcript: /runs/1/transcript.jsonl
`
	if diff := cmp.Diff(want, text(t, sample("a"), render.Style{})); diff != "" {
		t.Error(diff)
	}
	if coloured := text(t, sample("a"), render.Style{Colour: true}); !strings.HasPrefix(coloured, "\x1b[1;31munconverged: \x1b[0m") {
		t.Errorf("in colour it starts %q", coloured[:30])
	}
}

func TestNamesStayText(t *testing.T) {
	r := sample("::error::x\r\n::stop-commands::y ##[group] \x1b[2J\xff")
	var asJSON strings.Builder
	if err := render.JSON(&asJSON, r); err != nil {
		t.Fatal(err)
	}
	for line := range strings.SplitSeq(text(t, r, render.Style{})+asJSON.String(), "\n") {
		if !words.Printable(line) || strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
			t.Errorf("%q", line)
		}
	}
	var decoded report.Report
	if err := json.Unmarshal([]byte(asJSON.String()), &decoded); err != nil || !strings.Contains(decoded.Sites[1].Path, " ##[group] ") {
		t.Errorf("the JSON reads back as %q, %v", decoded.Sites[1].Path, err)
	}
}

func TestProseFitsTheWidth(t *testing.T) {
	r := sample("a")
	long := strings.Repeat("some more words ", 30)
	r.Notes, r.Sites[1].Reasons[0].Message, r.Sites[1].Reasons[0].Summary = []string{long}, long, long
	out := text(t, r, render.Style{})
	for line := range strings.SplitSeq(out, "\n") {
		if utf8.RuneCountInString(line) > render.Width {
			t.Errorf("%q", line)
		}
	}
	if n := strings.Count(out, "words"); n < 90 {
		t.Errorf("only %d of the words are left", n)
	}
}
