package corpus_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/app/diff"
	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/test/corpus"
	"github.com/converge-gate/converge-gate/internal/test/transcripttest"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/internal/view/transcriptpage"
	"github.com/converge-gate/converge-gate/verdict"
)

const top = "../../../"

// samples pins the sample of each release, so that it cannot be made again to make a test pass.
// It also counts the ops of the whole corpus, and names the commit that wrote it.
var samples = map[int]struct {
	digest, commit string
	ops            int
}{
	1: {"95b6baf12956d05b9358d5676e48047c16e6f6f82df80a21143290bc2e6101e1", "3dd1f0b", 37},
	2: {"2d424f0b83215ee2481c424a42b0d231301fff9292b59c68d7dde4464b4881ae", "9ce6ab9", 67},
	3: {"9469449eb02a391633e61a1abc94f41d209c8cceb15f958dc85de5ef4b08c995", "9f0f30d", 67},
}

func readSample(t *testing.T, rules int) map[string][]byte {
	t.Helper()
	byName, err := corpus.ReadArchive(filepath.Join(top, corpus.SampleFile(rules)))
	if err != nil {
		t.Fatal(err)
	}
	return byName
}

func TestEveryReleaseHasItsSampleUntouched(t *testing.T) {
	for rules := 1; rules < gate.Rules; rules++ {
		if samples[rules].digest == "" {
			t.Errorf("rules %d have no sample", rules)
		}
	}
	for rules, want := range samples {
		data, err := os.ReadFile(filepath.Join(top, corpus.SampleFile(rules)))
		if got := fmt.Sprintf("%x", sha256.Sum256(data)); err != nil || got != want.digest {
			t.Errorf("the sample of rules %d is not as it was released: %s, %v", rules, got, err)
		}
		ops := map[string]bool{}
		for _, text := range readSample(t, rules) {
			for _, p := range transcripttest.Read(t, string(text)).Probes {
				ops[string(p.Question.Op)] = true
			}
		}
		if len(ops) != want.ops {
			t.Errorf("rules %d have %d ops, and their sample %d", rules, want.ops, len(ops))
		}
	}
}

func TestEverySampleOpensWhole(t *testing.T) {
	t.Setenv("PATH", "") // none of this needs git
	for rules := range samples {
		byName := readSample(t, rules)
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			t.Run(fmt.Sprintf("rules %d %s", rules, name), func(t *testing.T) {
				run := newReleasedRun(t, rules, byName[name])
				run.checkVerify()
				run.checkShow()
				run.checkDiff()
			})
		}
	}
}

// A releasedRun is a directory with a released transcript and its report.json.
type releasedRun struct {
	*testing.T
	rules       int
	dir, digest string
	// report is made from the transcript's JSON alone, so it also has any key that this version has lost.
	report map[string]any
}

func newReleasedRun(t *testing.T, rules int, text []byte) releasedRun {
	r := releasedRun{T: t, rules: rules, dir: filepath.Dir(transcripttest.File(t, string(text))), digest: fmt.Sprintf("%x", sha256.Sum256(text))}
	r.report = map[string]any{"schema": "converge-gate.report/1", "digest": r.digest}
	sites := []any{}
	for line := range bytes.Lines(text) {
		var record map[string]any
		if err := json.Unmarshal(line, &record); err != nil {
			t.Fatal(err)
		}
		kind := record["type"]
		for _, key := range []string{"seq", "type", "prev", "site", "probes", "gitProcesses"} {
			delete(record, key)
		}
		switch kind {
		case "run":
			r.report["command"] = record["command"]
		case "verdict":
			sites = append(sites, record)
		case "end":
			maps.Copy(r.report, record)
		}
	}
	r.report["sites"] = sites
	r.writeReport(r.report)
	return r
}

func (r releasedRun) writeReport(report map[string]any) {
	data, err := json.Marshal(report)
	if err != nil {
		r.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(r.dir, "report.json"), data, 0o644); err != nil {
		r.Fatal(err)
	}
}

func (r releasedRun) audit(want reading.Expected) reading.Audit {
	a, err := reading.AuditFile(r.Context(), r.dir, want)
	if err != nil {
		r.Fatal(err)
	}
	return a
}

func (r releasedRun) expectStatus(what string, expected reading.Expected, want reading.Status) {
	if a := r.audit(expected); a.Status != want {
		r.Errorf("with %s it is %s, want %s: %v", what, a.Status, want, a.Details)
	}
}

func (r releasedRun) checkVerify() {
	plain, trusted := reading.OtherRules, reading.Intact
	if r.rules == gate.Rules {
		plain, trusted = reading.Reproduced, reading.Reproduced
	} else if got := r.audit(reading.Expected{}).ReplayWith; got != samples[r.rules].commit {
		r.Errorf("it names the commit %q", got)
	}
	r.expectStatus("no digest", reading.Expected{}, plain)
	r.expectStatus("its digest", reading.Expected{Digest: r.digest}, trusted)
	r.expectStatus("another digest", reading.Expected{Digest: strings.Repeat("0", 64)}, reading.Damaged)
	r.expectStatus("another commit", reading.Expected{Digest: r.digest, Commit: "0000000"}, reading.Differs)
	for _, reason := range r.audit(reading.Expected{}).Transcript.Report().Reasons() {
		if reason.Waived {
			r.expectStatus("a waived code forbidden", reading.Expected{Digest: r.digest, Forbid: []verdict.Code{reason.Code}}, reading.Differs)
		}
	}
	edited := maps.Clone(r.report)
	edited["notes"] = []string{"an edit"}
	r.writeReport(edited)
	r.expectStatus("an edited report.json", reading.Expected{Digest: r.digest}, reading.Differs)
	r.writeReport(r.report)
}

func (r releasedRun) checkShow() {
	audit := r.audit(reading.Expected{})
	run := transcriptpage.NewRun(audit)
	var overview transcriptpage.Overview
	overview.Add("run", run)
	shown := map[string]string{}
	for name, write := range map[string]func(io.Writer) error{
		"text": run.Text, "markdown": run.Markdown, "html": run.HTML, "json": run.JSON, "junit": overview.JUnit,
		"overview text": overview.Text, "overview markdown": overview.Markdown, "overview html": overview.HTML, "overview json": overview.JSON,
	} {
		var out strings.Builder
		if err := write(&out); err != nil || !strings.Contains(out.String(), string(audit.Status)) {
			r.Errorf("%s does not give the status: %v", name, err)
		}
		shown[name] = out.String()
	}
	for _, p := range audit.Transcript.Probes {
		seq := p.Answer.Seq
		if !strings.Contains(shown["text"], fmt.Sprintf("\n#%d %s for ", seq, p.Question.Op)) || !strings.Contains(shown["html"], fmt.Sprintf(`id="p%d"`, seq)) {
			r.Errorf("probe %d is not shown", seq)
		}
	}
	if strings.Contains(shown["text"], "does not know the question") {
		r.Error("an op has no description")
	}
	if r.rules == gate.Rules {
		return
	}
	var got struct {
		Outcome  string
		Recorded map[string]any
	}
	if err := json.Unmarshal([]byte(shown["json"]), &got); err != nil {
		r.Fatal(err)
	}
	if d := cmp.Diff(r.report, got.Recorded); d != "" {
		r.Errorf("the recorded report was changed:\n%s", d)
	}
	if audit.Outcome.ExitCode() == 0 && (got.Outcome != "unknown" || !strings.Contains(shown["text"], "a pass, which is not confirmed")) {
		r.Errorf("a pass that nothing confirms reads %s", got.Outcome)
	}
	for _, h := range audit.Transcript.End.Holdings {
		if h.Remedy != "" && strings.Contains(shown["text"]+shown["markdown"], h.Remedy) {
			r.Errorf("the recorded command %q is offered", h.Remedy)
		}
	}
	if strings.Contains(shown["html"], "To save the work") {
		r.Error("the page offers a recorded command")
	}
}

func (r releasedRun) checkDiff() {
	audit := r.audit(reading.Expected{})
	result := diff.Runs(audit, audit)
	if err := result.Text(io.Discard, reporttext.Style{}); err != nil || len(result.Changes) > 0 {
		r.Errorf("it differs from itself: %v, %v", result.Changes, err)
	}
	if mayBeCut := len(result.Notes) > 0; mayBeCut != (r.rules != gate.Rules) {
		r.Errorf("the notes are %q", result.Notes)
	}
}
