package show_test

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/gittest"
	"github.com/converge-gate/converge-gate/internal/show"
	"github.com/converge-gate/converge-gate/internal/transcripttest"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

func TestMain(m *testing.M) { gittest.Main(m) }

const vectors = "../../testdata/transcripts/1/"

type format func(io.Writer, *transcripts.Transcript) error

func open(t testing.TB, name string) *transcripts.Transcript {
	t.Helper()
	read, err := transcripts.Open(vectors + name + ".jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return read
}

func shown(t testing.TB, f format, read *transcripts.Transcript) string {
	t.Helper()
	var out strings.Builder
	if err := f(&out, read); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func mustHave(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%.3000s", want, text)
		}
	}
}

func TestTextListsEveryProbeDecoded(t *testing.T) {
	read := open(t, "valid")
	text := shown(t, show.Text, read)
	for _, p := range read.Probes {
		mustHave(t, text, fmt.Sprintf("\n#%d %s for ", p.Answer.Seq, p.Question.Op))
	}
	mustHave(t, text, "unconverged: ", read.Run.Checkout.Head, read.Digest, "    uncommitted: #", " status --porcelain=v2 ", "  > ? plan.md\n",
		"  > local: remote.origin.url = file:///srv/forge.git\n", "  > directory  /srv/ws\n", " UTC  HEAD\n", "  > on a removable drive\n",
		"  Retry the login once\n", `refs/heads/caf\xe9`)
}

func TestFileSystemAnswersAreDecoded(t *testing.T) {
	for _, c := range []struct {
		op                  probe.Op
		input, answer, want string
	}{
		{probe.Kinds, "a\x00b\x00c\x00", "l \x00! b\x00= denied\x00- \x00.\x00", "> symlink    a\n  > unreadable b (denied)\n  > absent     c\n"},
		{probe.Same, "a\x00b\x00", "= same\x00= different\x00.\x00", "> same: a\n  > different: b\n"},
		{probe.Clock, "", "= 86400\x00.\x00", "> 1970-01-02 00:00:00 UTC\n"},
		{probe.Measure, "/a\x00", "d 0\x00= 512 0\x00.\x00", "> 512 bytes in directory 0"},
		{probe.Walk, "", "no listing", "> no listing\n"},
		{probe.Walk, "", strings.Repeat("f 1234567\x00", 1<<17) + ".\x00", "> file       1234567\n  > … and 1.0 MiB more"},
	} {
		p := transcripts.Probe{Question: probe.Question{Op: c.op, Input: c.input}, Answer: probe.Answer{Stdout: c.answer}}
		mustHave(t, shown(t, show.Text, &transcripts.Transcript{Probes: []transcripts.Probe{p}}), c.want)
	}
}

func TestMarkdownHasTheProbesThatReasonsCite(t *testing.T) {
	text := shown(t, show.Markdown, open(t, "valid"))
	mustHave(t, text, "# unconverged: ", "| `.worktrees/fix-login` | `uncommitted` | ", "> ? plan.md\n", "```sh\n")
	if strings.Contains(text, "git version\n") {
		t.Error("it has a probe that no reason cites")
	}
}

func TestJSONHasEveryAnswerWhole(t *testing.T) {
	read := open(t, "valid")
	var got struct {
		Complete bool
		Report   report.Report
		Probes   []struct{ Output transcripts.Text }
	}
	if err := json.Unmarshal([]byte(shown(t, show.JSON, read)), &got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(read.Report(), got.Report); diff != "" || !got.Complete || len(got.Probes) != len(read.Probes) {
		t.Fatal(got.Complete, len(got.Probes), diff)
	}
	for i, p := range read.Probes {
		if string(got.Probes[i].Output) != p.Answer.Stdout {
			t.Errorf("probe %d has the output %q", p.Answer.Seq, got.Probes[i].Output)
		}
	}
}

func TestEveryPageSaysWhatIsNoEvidence(t *testing.T) {
	harness := open(t, "valid")
	harness.Run.Mode = transcripts.Harness
	for name, f := range formats {
		if !strings.HasSuffix(name, "json") {
			mustHave(t, shown(t, f, harness), "HARNESS")
			mustHave(t, shown(t, f, open(t, "no-end")), "INCOMPLETE", "unknown")
		}
	}
}

func TestTheShowCommand(t *testing.T) {
	w := gittest.New(t)
	converged := filepath.Dir(transcripttest.File(t, transcripttest.Record(t, gate.Options{Dir: w.Clone, CI: transcripts.CI{Runner: "mac-1"}})))
	valid := vectors + "valid.jsonl"
	for _, c := range []struct {
		args []string
		exit int
		want string
	}{
		{[]string{valid}, 0, "Probes ("},
		{[]string{vectors + "crlf.jsonl", "--format", "html"}, 0, "<!doctype html>"},
		{[]string{converged, "--format", "markdown"}, 0, "# converged: "},
		{[]string{converged, "--format", "json"}, 0, `"complete": true`},
		{[]string{converged, vectors + "no-end.jsonl", valid}, 0, "unconverged: 3 runs (1 unconverged, 1 unknown, 1 converged), at 2 different commits"},
		{[]string{converged, valid, "--format", "markdown"}, 0, "mac-1"},
		{[]string{converged, converged, "--format", "html"}, 0, "2 runs (2 converged), all at "},
		{[]string{converged, valid, "--format", "json"}, 0, "{\n  \"outcome\": \"unconverged\""},
		{[]string{converged, vectors + "edited.jsonl"}, 1, "edited.jsonl is damaged"},
		{[]string{vectors + "newer-format.jsonl"}, 3, "upgrade"},
		{[]string{valid, "--format", "pdf"}, 2, "choose one of"},
	} {
		r := w.Gate("", append([]string{"show"}, c.args...)...)
		if mustHave(t, r.Stdout+r.Stderr, c.want); r.Exit != c.exit {
			t.Errorf("show %v exits %d, want %d", c.args, r.Exit, c.exit)
		}
	}
}
