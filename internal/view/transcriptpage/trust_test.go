package transcriptpage_test

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/internal/test/transcripttest"
	"github.com/converge-gate/converge-gate/internal/view/transcriptpage"
	"github.com/converge-gate/converge-gate/transcripts"
)

func TestEveryViewSaysFirstWhetherTheTranscriptReproduces(t *testing.T) {
	current := recordLogin(t)
	for vector, c := range map[string]struct {
		audit  reading.Audit
		status reading.Status
	}{
		"an honest run":           {replayed(t, current), reading.Reproduced},
		"a forged pass":           {replayed(t, forgeAPass(current)), reading.Differs},
		"a missing answer":        {replayed(t, transcripttest.Rechain(strings.Replace(current, `"op":"status"`, `"op":"files"`, 1))), reading.Differs},
		"a pass of earlier rules": {open(t, "forged-verdict"), reading.OtherRules},
		"later rules":             {open(t, "other-rules"), reading.OtherRules},
	} {
		status := c.status
		for name, f := range formats {
			out := shown(t, f, c.audit)
			if _, body, isPage := strings.Cut(out, "<main>"); isPage {
				out = body
			}
			mustHave(t, out[:min(len(out), 900)], string(status))
			if strings.Contains(out, "nothing would be lost") || status != reading.Reproduced && strings.Contains(out, "pill safe") {
				t.Errorf("%s of %s shows a pass", name, vector)
			}
		}
	}
}

func TestNoViewShowsARecordedRemedy(t *testing.T) {
	old, err := os.ReadFile(vectors + "valid.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	current := transcripttest.Record(t, gate.Options{Dir: transcripttest.Busy(t).Clone})
	edit := strings.NewReplacer(`"remedy":"`, `"remedy":"EDITED; `, `"hint":"`, `"hint":"EDITED; `).Replace
	for name, c := range map[string]struct {
		text     string
		status   reading.Status
		remedies bool
	}{
		"earlier rules": {string(old), reading.OtherRules, false},
		"current rules": {current, reading.Differs, true},
		"later rules":   {strings.Replace(current, `"rules":`, `"rules":9999`, 1), reading.OtherRules, false},
	} {
		audit := replayed(t, transcripttest.Rechain(edit(c.text)))
		if audit.Status != c.status {
			t.Errorf("%s: it is %s", name, audit.Status)
		}
		for formatName, f := range formats {
			out := shown(t, f, audit)
			if strings.HasSuffix(formatName, "json") && audit.OfEarlierRules() {
				// Only the key "recorded", which follows the report, has the commands.
				mustHave(t, out, "EDITED")
				out, _, _ = strings.Cut(out, `"recorded": {`)
			}
			if strings.Contains(out, "EDITED") {
				t.Errorf("%s: %s has the edit", name, formatName)
			}
		}
		if got := strings.Contains(shown(t, formats["text"], audit), "To save the work"); got != c.remedies {
			t.Errorf("%s: remedies are shown: %t", name, got)
		}
	}
}

func TestAPassThatNothingConfirmsIsNoPass(t *testing.T) {
	text := transcripttest.Record(t, gate.Options{Dir: gittest.New(t).Clone})
	mustHave(t, shown(t, formats["html"], replayed(t, text)), `<header class="card safe">`, "nothing would be lost")
	later := replayed(t, transcripttest.Rechain(strings.Replace(text, `"rules":`, `"rules":9999`, 1)))
	mustHave(t, shown(t, formats["html"], later), `<header class="card doubt">`, "a pass, which is not confirmed", ">unconfirmed<")
	mustHave(t, shown(t, formats["overview json"], later), "{\n  \"outcome\": \"unknown\"")
}

func TestTheOverviewIsTitledAndOrderedByJob(t *testing.T) {
	w := gittest.New(t)
	var o transcriptpage.Overview
	for _, job := range []string{"test", "build", "lint"} {
		o.Add("file-"+job, transcriptpage.NewRun(replayed(t, transcripttest.Record(t, gate.Options{Dir: w.Clone, CI: transcripts.CI{Job: job}}))))
	}
	o.Add("dir/cut.jsonl", transcriptpage.NewRun(open(t, "truncated")))
	var out strings.Builder
	if err := o.Text(&out); err != nil {
		t.Fatal(err)
	}
	titles := regexp.MustCompile(`\n\n(\w+),`).FindAllString(out.String(), -1)
	if got := strings.Join(strings.Fields(strings.Join(titles, "")), ""); got != "ws,build,lint,test," {
		t.Errorf("the order is %s", got)
	}
	mustHave(t, out.String(), "1 of 4 transcripts did not reproduce: 1 damaged", "dir/cut.jsonl")
}

func TestASearchShowsLikeAnyRun(t *testing.T) {
	w := transcripttest.Busy(t)
	w.In(w.Root, `git clone -q "$FORGE" repos/other`)
	var summary struct{ Transcript string }
	if err := json.Unmarshal([]byte(w.Gate(w.Root, "check", "--recursive", "repos", "--format", "json").Stdout), &summary); err != nil {
		t.Fatal(err)
	}
	out := w.Gate(w.Root, "show", summary.Transcript).Stdout
	mustHave(t, out, "reproduced: ", "unconverged: of 2 repositories, 1 at risk, 1 safe", "What did the reading of this repository find?")
}
