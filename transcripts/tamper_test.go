package transcripts_test

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/test/transcripttest"
)

func rewrite(pattern, to string) func(string) string {
	return func(text string) string { return regexp.MustCompile(pattern).ReplaceAllString(text, to) }
}

func TestTampering(t *testing.T) {
	text := transcripttest.Record(t, gate.Options{Dir: transcripttest.Busy(t).Clone, Size: true})
	if transcripttest.Rechain(text) != text {
		t.Fatal("recomputing the chain changes an honest transcript")
	}
	for _, c := range append(slices.Clone(published), []tampering{
		{"byte order mark", func(s string) string { return "\ufeff" + s }, gate.Reproduced, ""},
		{"no last line end", func(s string) string { return strings.TrimSuffix(s, "\n") }, gate.Reproduced, ""},
		{"a hint", forge(rewrite(`"hint":"[^"\\]*"`, `"hint":"other words"`)), gate.Differs, "other words"},
		{"a remedy", forge(replace(`"remedy":"converge-gate `, `"remedy":"rm -rf ~; converge-gate `)), gate.Differs, "rm -rf"},
		{"a list of files", forge(replace(`"items":["draft.txt`, `"items":["other.txt`)), gate.Differs, "does not follow"},
		{"no version of the rules", forge(rewrite(`"rules":\d+`, `"rules":0`)), gate.OtherRules, "written under rules 0"},
		{"unknown key", forge(replace(`"format":1`, `"format":1,"later":true`)), gate.Reproduced, ""},
		{"empty", func(string) string { return "" }, gate.Incomplete, "no end record"},
		{"other JSON", func(string) string { return `{"outcome":"converged"}` }, gate.Damaged, "no transcript record"},
		{"twice", func(s string) string { return s + s }, gate.Damaged, "its seq is 1"},
		{"after the end", forge(byLine(func(l []string) []string { return append(l, l[len(l)-1]) })), gate.Damaged, "follows the end"},
		{"no run record", forge(byLine(func(l []string) []string { return l[1:] })), gate.Damaged, "must come first"},
		{"dropped and rechained", forge(byLine(func(l []string) []string { return slices.Delete(l, 1, 2) })), gate.Damaged, "it counts"},
		{"last record edited", rewrite(`("type":"end",[^\n]*?"outcome":")unconverged`, "${1}converged"), gate.Differs, "the outcome is converged"},
		{"verdict dropped", forge(byLine(func(l []string) []string { return slices.Delete(l, len(l)-2, len(l)-1) })), gate.Differs, "follows, but is not recorded"},
		{"verdicts swapped", forge(byLine(func(l []string) []string { n := len(l); l[n-2], l[n-3] = l[n-3], l[n-2]; return l })), gate.Differs, "order"},
		{"code", forge(replace(`"code":"locked"`, `"code":"in-use"`)), gate.Differs, "in-use"},
		{"waiver", forge(replace(`"waived":false`, `"waived":true`)), gate.Differs, "waived: true"},
		{"citation", forge(replace(`"probes":[`, `"probes":[2,`)), gate.Differs, "citing [2 "},
		{"directory", forge(replace(`"directory":"`, `"directory":"/other`)), gate.Differs, "/other"},
		{"recorded path", forge(replace(`"recordedPath":"`, `"recordedPath":"/other`)), gate.Differs, "/other"},
		{"size", forge(replace(`"bytes":`, `"bytes":1`)), gate.Differs, "bytes"},
		{"disposition", forge(replace(`"disposition":"local_only"`, `"disposition":"published"`)), gate.Differs, "is published"},
		{"commit", forge(rewrite(`("checkout":[^}]*"head":")\w+`, "${1}"+strings.Repeat("a", 40))), gate.Differs, "the run record's"},
		{"config", forge(replace(`"options":`, `"config":{"source":"x","values":{}},"options":`)), gate.Differs, "the run record's"},
		{"option", forge(replace(`"allow":[]`, `"allow":["stash"]`)), gate.Differs, "waived: true"},
		{"answer", forge(replace(`? draft.txt\u0000`, "")), gate.Differs, ""},
	}...) {
		c.check(t, c.edit(text))
	}
}

func TestEveryPrefixIsIncomplete(t *testing.T) {
	lines := slices.Collect(strings.Lines(vector(t, "valid")))
	for n := range lines {
		tampering{name: "prefix", want: gate.Incomplete}.check(t, strings.Join(lines[:n], ""))
	}
}

// A refusal gives git-refused and the outcome unknown, which a replay with a hole must never pass for.
func TestAMissingAnswerIsNeverARefusal(t *testing.T) {
	read := transcripttest.Read(t, transcripttest.Record(t, gate.Options{Dir: transcripttest.Busy(t).Clone}))
	all := read.Probes
	for i, p := range all {
		read.Probes = slices.Delete(slices.Clone(all), i, i+1)
		if v := gate.Verify(t.Context(), read); v.Status != gate.Differs || !strings.Contains(v.Details[0], "no answer to the "+string(p.Question.Op)) {
			t.Errorf("without probe %d: %+v", p.Answer.Seq, v)
		}
	}
	read.Probes = slices.Concat(all, all[:1])
	if v := gate.Verify(t.Context(), read); v.Status != gate.Differs {
		t.Errorf("with a second answer to one question: %+v", v)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	read.Probes = all
	if gate.Verify(ctx, read).Status != gate.Incomplete {
		t.Error("an interrupted replay reaches a conclusion")
	}
}
