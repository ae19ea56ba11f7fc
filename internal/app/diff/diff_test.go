package diff_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/app/diff"
	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/internal/test/transcripttest"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
	"github.com/converge-gate/converge-gate/verdict"
)

func TestMain(m *testing.M) { gittest.Main(m) }

func TestWhatCameWentAndChanged(t *testing.T) {
	w := gittest.New(t)
	read := func() reading.Audit {
		return reading.AuditTranscript(t.Context(), transcripttest.Read(t, transcripttest.Record(t, gate.Options{Dir: w.Clone})))
	}
	before := read()
	for _, step := range []struct {
		script string
		want   []string
	}{
		{`touch notes.txt "$CLONE/.git/HEAD"; git fetch -q`, nil},
		{`echo a >a.txt`, []string{
			"outcome changed: outcome", "site changed: .", "site changed: .claude/worktrees/a",
			"reason came: uncommitted in .claude/worktrees/a", "holding came: worktree .claude/worktrees/a",
		}},
		{`mv a.txt b.txt`, []string{"reason changed: uncommitted in .claude/worktrees/a"}},
		{`for n in $(seq 10 49); do echo x >c$n.txt; done`, []string{"reason changed: uncommitted in .claude/worktrees/a"}},
		{`mv c49.txt c99.txt`, []string{"reason changed: uncommitted in .claude/worktrees/a"}},
		{`rm c*.txt; commit b.txt b`, []string{
			"site changed: .claude/worktrees/a", "reason went: uncommitted in .claude/worktrees/a", "reason came: unpushed in .claude/worktrees/a",
			"holding changed: branch feat", "holding went: worktree .claude/worktrees/a",
		}},
		{`git worktree add -q --detach ../b main`, []string{"site came: .claude/worktrees/b", "holding came: detached"}},
	} {
		w.Sh(step.script)
		after := read()
		var got []string
		for _, c := range diff.Runs(before, after).Changes {
			if name, _, _ := strings.Cut(c.Name, " commit "); c.Subject != "probes" {
				got = append(got, c.Subject+" "+c.Change+": "+name)
			}
		}
		if d := cmp.Diff(step.want, got); d != "" {
			t.Errorf("after %s:\n%s", step.script, d)
		}
		before = after
	}
}

func TestProcessesAreCountedAsTheTranscriptCountsThem(t *testing.T) {
	recorded := transcripttest.Read(t, transcripttest.WithLongProbe(t))
	audit := reading.AuditTranscript(t.Context(), recorded)
	if got, want := diff.Runs(audit, audit).After.GitProcesses, recorded.End.GitProcesses; got != want {
		t.Errorf("%d git processes, want %d", got, want)
	}
}

func TestTimesAndProcessIDsAreIgnored(t *testing.T) {
	usedBy := func(process string, at time.Time, cites int) report.Report {
		return report.Report{Sites: []report.Site{{Path: "a", LastActivity: &at, Bytes: new(at.Unix()), Reasons: []verdict.Reason{
			{Site: "a", Code: verdict.InUse, Message: process, Summary: process, Items: []string{process}, Probes: []int{cites}},
		}}}}
	}
	if got := diff.Reports(usedBy("101 vim", time.Unix(1, 0), 4), usedBy("202 vim", time.Unix(2, 0), 5)); len(got) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestTheDiffCommand(t *testing.T) {
	const vectors = "../../../testdata/transcripts/1/"
	w := gittest.New(t)
	record := func(o gate.Options) string {
		o.Dir = w.Clone
		return transcripttest.File(t, transcripttest.Record(t, o))
	}
	first, again, measured := record(gate.Options{}), record(gate.Options{Jobs: 1}), record(gate.Options{Size: true})
	head := w.Sh("git rev-parse HEAD; echo a >a.txt")
	dirty := transcripttest.File(t, transcripttest.Zip(t, map[string]string{transcripts.FileName: transcripttest.Record(t, gate.Options{Dir: w.Clone})}))
	w.Sh("rm a.txt; for n in $(seq 10 49); do echo x >c$n.txt; done")
	text := transcripttest.Record(t, gate.Options{Dir: w.Clone})
	many := transcripttest.File(t, text)
	forged := transcripttest.File(t, transcripttest.Rechain(strings.ReplaceAll(text, `"outcome":"unconverged"`, `"outcome":"converged"`)))
	// Rules 1 list a file without its state.
	earlier := transcripttest.File(t, transcripttest.UnderRules(strings.ReplaceAll(text, `.txt (new)"`, `.txt"`), 1))
	later := transcripttest.File(t, transcripttest.UnderRules(text, gate.Rules+1))
	w.Sh("mv c49.txt c99.txt")
	renamed := record(gate.Options{})
	for _, c := range []struct {
		args []string
		exit int
		want []string
	}{
		{[]string{first, again}, 0, []string{"same: ", head + " ", " " + head + "\n"}},
		{[]string{first, again, "--format", "json"}, 0, []string{`"changes": []`, `"gitVersion": "2.`}},
		{[]string{vectors + "valid.jsonl", vectors + "crlf.jsonl"}, 0, []string{"same: "}},
		{[]string{first, measured}, 1, []string{"~ measure: 0 → 1"}},
		{[]string{first, dirty}, 1, []string{"different: ", "+ uncommitted in .claude/worktrees/a: a.txt", "was: safe", "now: at risk"}},
		{[]string{dirty, first}, 1, []string{"- uncommitted in "}},
		{[]string{vectors + "no-end.jsonl", vectors + "no-end.jsonl"}, 3, []string{"is incomplete"}},
		{[]string{first, vectors + "edited.jsonl"}, 3, []string{"is damaged"}},
		{[]string{many, renamed}, 1, []string{"was: c49.txt (new), 39 that both runs have", "now: c99.txt (new), 39 that both runs have"}},
		{[]string{many, forged}, 1, []string{"Warning: the run after does not reproduce", "different: 1 change"}},
		{[]string{vectors + "valid.jsonl", vectors + "forged-verdict.jsonl"}, 1, []string{"was not replayed", "was: at risk", "may be cut short"}},
		{[]string{earlier, many}, 0, []string{"same: ", "Warning: the run before was not replayed", "may be cut short"}},
		{[]string{earlier, renamed, "--format", "json"}, 0, []string{`"changes": []`, "may be cut short"}},
		{[]string{first, earlier}, 1, []string{"+ uncommitted in .claude/worktrees/a: ", "c10.txt", "40 in all"}},
		{[]string{many, later}, 1, []string{"different: 1 change", "other-rules"}},
		{[]string{first, "nothing"}, 2, []string{"nothing"}},
	} {
		r := w.Gate("", append([]string{"diff"}, c.args...)...)
		if r.Exit != c.exit || slices.ContainsFunc(c.want, func(s string) bool { return !strings.Contains(r.Stdout+r.Stderr, s) }) {
			t.Errorf("diff %v: want exit %d and %q, got %+v", c.args, c.exit, c.want, r)
		}
	}
}
