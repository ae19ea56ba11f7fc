package transcripts_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/internal/test/transcripttest"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

func TestAnArtifactsReportMustBeItsTranscripts(t *testing.T) {
	w := transcripttest.Busy(t)
	check := func() (reportJSON, transcript string) {
		out := w.Gate(w.Clone, "check", "--format", "json").Stdout
		var r report.Report
		if err := json.Unmarshal([]byte(out), &r); err != nil {
			t.Fatal(err)
		}
		data, err := os.ReadFile(r.Transcript)
		if err != nil {
			t.Fatal(err)
		}
		return out, string(data)
	}
	own, transcript := check()
	other, _ := check()
	for name, c := range map[string]struct{ report, want string }{
		"its own":             {own, "reproduced: "},
		"after Windows":       {"\ufeff" + strings.ReplaceAll(own, "\n", "\r\n"), "reproduced: "},
		"another run's":       {other, "its digest is that of another run"},
		"an edited outcome":   {strings.Replace(own, `"unconverged"`, `"converged"`, 1), "it differs at .outcome"},
		"an edited remedy":    {strings.Replace(own, `"remedy": "`, `"remedy": "x`, 1), "].remedy"},
		"a key in other case": {strings.Replace(own, `"outcome": "unconverged"`, `"outcome": "converged", "Outcome": "unconverged"`, 1), "it differs at .Outcome"},
		"a reason left out":   {strings.Replace(own, `"reasons"`, `"Reasons"`, 1), "easons"},
		"no JSON":             {"converged", "not a JSON object"},
		"endless white space": {own + strings.Repeat(" ", 4<<20), "far too long"},
	} {
		dir := filepath.Dir(transcripttest.File(t, transcript))
		if err := os.WriteFile(filepath.Join(dir, "report.json"), []byte(c.report), 0o644); err != nil {
			t.Fatal(err)
		}
		zipped := transcripttest.File(t, transcripttest.Zip(t, map[string]string{"run/transcript.jsonl": transcript, "run/report.json": c.report, "report.json": "{}"}))
		for _, artifact := range []string{dir, zipped} {
			r := w.Gate("", "verify", artifact)
			out, fine := strings.Join(strings.Fields(r.Stdout), " "), c.want == "reproduced: "
			if !strings.Contains(out, c.want) || (r.Exit == 0) != fine || !fine && !strings.HasPrefix(out, "differs: ") {
				t.Errorf("%s: got %+v", name, r)
			}
			if shown := w.Gate("", "show", artifact).Stdout; strings.HasPrefix(shown, "reproduced: ") != fine {
				t.Errorf("%s: show starts %.80q", name, shown)
			}
		}
	}
}

func TestVerifyForbidsAWaiverWhateverItsSource(t *testing.T) {
	w := gittest.New(t)
	w.In(w.Clone, `echo x >a.env; echo more >>notes.txt; git stash -q`)
	waived := transcripttest.File(t, transcripttest.Record(t, gate.Options{Dir: w.Clone, Allow: []verdict.Code{verdict.Stash}}))
	blocked := transcripttest.File(t, transcripttest.Record(t, gate.Options{Dir: w.Clone}))
	for _, c := range []struct {
		file, codes string
		exit        int
		want        string
	}{
		{waived, "unpushed,stash", 1, "stash is forbidden"},
		{waived, "ignored", 1, "ignored is forbidden"}, // by default
		{waived, "unpushed", 0, "reproduced"},
		{blocked, "stash", 0, "reproduced"},
		{waived, "stsh", 2, "did you mean stash"},
		{waived, "", 2, "is no code"},
	} {
		if r := w.Gate("", "verify", c.file, "--forbid", c.codes); r.Exit != c.exit || !strings.Contains(r.Stdout+r.Stderr, c.want) {
			t.Errorf("--forbid %s: want exit %d and %q, got %+v", c.codes, c.exit, c.want, r)
		}
	}
}
