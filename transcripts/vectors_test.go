package transcripts_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/internal/test/transcripttest"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

func TestMain(m *testing.M) { gittest.Main(m) }

const vectors = "../testdata/transcripts/1/"

func byLine(edit func(lines []string) []string) func(string) string {
	return func(text string) string { return strings.Join(edit(slices.Collect(strings.Lines(text))), "") }
}

func replace(from, to string) func(string) string {
	return func(text string) string { return strings.Replace(text, from, to, 1) }
}

// forge edits a transcript and then recomputes its chain.
func forge(edit func(string) string) func(string) string {
	return func(text string) string { return transcripttest.Rechain(edit(text)) }
}

// A tampering is what was done to a transcript, and what verifying it must then say.
type tampering struct {
	name   string
	edit   func(string) string
	want   gate.Status
	detail string
}

// published are also kept as files, which rules 1 wrote. The statuses here are for a transcript of the current rules.
var published = []tampering{
	{"valid", func(s string) string { return s }, gate.Reproduced, ""},
	{"crlf", strings.NewReplacer("\n", "\r\n").Replace, gate.Reproduced, ""},
	{"dropped", byLine(func(l []string) []string { return slices.Delete(l, 5, 6) }), gate.Damaged, "line 6: its seq is 7"},
	{"reordered", byLine(func(l []string) []string { l[5], l[6] = l[6], l[5]; return l }), gate.Damaged, "line 6: its seq is 7"},
	{"edited", replace(`git version 2.`, `git version 3.`), gate.Damaged, "the chain is broken"},
	{"truncated", func(s string) string { return s[:len(s)-20] }, gate.Damaged, "cut off"},
	{"no-end", byLine(func(l []string) []string { return l[:len(l)-1] }), gate.Incomplete, "no end record"},
	{"forged-verdict", forge(strings.NewReplacer(`"outcome":"unconverged"`, `"outcome":"converged"`).Replace), gate.Differs, "does not follow: the outcome is converged"},
	{"missing-answer", forge(replace(`"op":"status"`, `"op":"files"`)), gate.Differs, "aborted: the transcript has no answer to the status question"},
	{"other-rules", forge(replace(`"rules":`, `"rules":9999`)), gate.OtherRules, "written under rules 9999"},
	{"newer-format", forge(replace(`"format":1`, `"format":9999`)), gate.OtherRules, "upgrade"},
}

func verify(t *testing.T, text string) (gate.Status, string) {
	t.Helper()
	read, err := transcripts.Read(strings.NewReader(text))
	if err != nil && (read.End != nil || read.Report().Outcome != report.Unknown) {
		t.Errorf("a transcript that could not be read still has an outcome: %v", err)
	}
	switch {
	case errors.Is(err, transcripts.ErrDamaged):
		return gate.Damaged, err.Error()
	case errors.Is(err, transcripts.ErrNewer):
		return gate.OtherRules, err.Error()
	case err != nil:
		t.Fatal(err)
	}
	v := gate.Verify(t.Context(), read)
	return v.Status, strings.Join(v.Details, "\n")
}

func (c tampering) check(t *testing.T, text string) {
	t.Helper()
	if got, details := verify(t, text); got != c.want || !strings.Contains(details, c.detail) {
		t.Errorf("%s: got %s (%s), want %s (%s)", c.name, got, details, c.want, c.detail)
	}
}

func vector(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(vectors + name + ".jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// The vectors are released, so every later version must read them. What only a replay could tell is other-rules.
func TestVectors(t *testing.T) {
	text := vector(t, "valid")
	valid := transcripttest.Read(t, text)
	r := valid.Report()
	if r.Outcome != report.Unconverged || r.Repository.Path != "/srv/ws" || len(r.Sites) != 4 || len(r.Reasons()) < 3 || len(r.Holdings) < 3 ||
		valid.Run.Mode != transcripts.Real || len(valid.Probes) != valid.End.Probes {
		t.Errorf("the valid vector does not open whole: %+v", r)
	}
	if !slices.ContainsFunc(valid.Probes, func(p transcripts.Probe) bool { return strings.Contains(p.Answer.Stdout, "refs/heads/caf\xe9") }) {
		t.Error("the branch name that is not UTF-8 is lost")
	}
	for _, c := range published {
		if c.edit(text) != vector(t, c.name) {
			t.Errorf("%s is not the valid vector with its one edit", c.name)
		}
		if c.want == gate.Reproduced || c.want == gate.Differs {
			c.want, c.detail = gate.OtherRules, "written under rules 1,"
		}
		c.check(t, vector(t, c.name))
	}
}
