package transcripts_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/internal/test/transcripttest"
)

func digestOf(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func oneLine(r gittest.Result) string { return strings.Join(strings.Fields(r.Stdout+r.Stderr), " ") }

func TestVerifyingOtherRules(t *testing.T) {
	w := gittest.New(t)
	text, valid := vector(t, "valid"), vectors+"valid.jsonl"
	digest, head := digestOf(text), transcripttest.Read(t, text).Run.Checkout.Head
	zipped := func(report string) string {
		return transcripttest.File(t, transcripttest.Zip(t, map[string]string{"transcript.jsonl": text, "report.json": report}))
	}
	own, err := json.Marshal(transcripttest.Read(t, text).Report())
	if err != nil {
		t.Fatal(err)
	}
	edited := strings.Replace(string(own), `"unconverged"`, `"converged"`, 1)
	waived := transcripttest.File(t, forge(strings.NewReplacer(`"waived":false`, `"waived":true`).Replace)(text))
	for name, c := range map[string]struct {
		args []string
		exit int
		want string
	}{
		"the commit to replay it":  {[]string{valid}, 3, "build converge-gate at the commit 3dd1f0b"},
		"the false passes":         {[]string{valid}, 3, "a command that ran during the reading could hide work"},
		"the commit in JSON":       {[]string{valid, "--format", "json"}, 3, `"replayWith": "3dd1f0b", "corrected": [`},
		"its digest":               {[]string{valid, "--expect-digest", digest, "--expect-sha", head, "--forbid", "locked"}, 0, "intact: "},
		"intact, with the caveats": {[]string{valid, "--expect-digest", digest}, 0, "Later rules corrected"},
		"a forgery":                {[]string{vectors + "forged-verdict.jsonl", "--expect-digest", digest}, 1, "its digest is not"},
		"its commit alone":         {[]string{valid, "--expect-sha", head}, 3, "other-rules: "},
		"another commit":           {[]string{valid, "--expect-sha", "0000000"}, 1, "differs: "},
		"a forbidden waiver":       {[]string{waived, "--forbid", "locked"}, 1, "locked is forbidden"},
		"a zip":                    {[]string{zipped(string(own)), "--expect-digest", digest}, 0, "intact: "},
		"an edited report":         {[]string{zipped(edited)}, 1, "it differs at .outcome"},
		"no end":                   {[]string{vectors + "no-end.jsonl", "--expect-digest", digestOf(vector(t, "no-end"))}, 3, "incomplete: "},
		// This version cannot check all that later rules record, so a digest is not enough.
		"later rules": {[]string{vectors + "other-rules.jsonl", "--expect-digest", digestOf(vector(t, "other-rules"))}, 3, "other-rules: "},
	} {
		if r := w.Gate("", append([]string{"verify"}, c.args...)...); r.Exit != c.exit || !strings.Contains(oneLine(r), c.want) {
			t.Errorf("%s: want exit %d and %q, got %+v", name, c.exit, c.want, r)
		}
	}
	if v := gate.Verify(t.Context(), transcripttest.Read(t, text)); v.Status != gate.OtherRules || len(v.Corrected) == 0 {
		t.Errorf("gate.Verify gives %+v", v)
	}
}

func TestABaselineOfOtherRulesIsBadUsage(t *testing.T) {
	w := gittest.New(t)
	w.In(w.Clone, "echo x >old.txt")
	text := transcripttest.Record(t, gate.Options{Dir: w.Clone})
	for rules, exit := range map[int]int{gate.Rules - 1: 2, gate.Rules: 0, gate.Rules + 1: 2} {
		file := transcripttest.File(t, transcripttest.UnderRules(text, rules))
		for _, args := range [][]string{
			{"check", "--since", file},
			{"check", "--recursive", w.Clone, "--since", filepath.Dir(file)},
		} {
			if r := w.Gate(w.Clone, args...); r.Exit != exit || strings.Contains(oneLine(r), "record a new baseline") != (exit == 2) {
				t.Errorf("rules %d, %v: want exit %d, got %+v", rules, args, exit, r)
			}
		}
	}
}
