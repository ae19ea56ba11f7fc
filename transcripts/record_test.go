package transcripts_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/internal/test/transcripttest"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

// record writes the probes down, and gives them their numbers.
func record(probes []transcripts.Probe) (text, digest string, err error) {
	var out strings.Builder
	next := 0
	r := transcripts.NewRecorder(probe.AskerFunc(func(context.Context, []probe.Question) []probe.Answer {
		return []probe.Answer{probes[next].Answer}
	}))
	r.Start(&out, transcripts.Run{})
	for ; next < len(probes); next++ {
		probes[next].Answer.Seq = r.Ask(context.Background(), []probe.Question{probes[next].Question})[0].Seq
	}
	digest, err = r.Finish(report.Report{})
	return out.String(), digest, err
}

func TestAnyBytesSurvive(t *testing.T) {
	bytes := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")), rapid.SampledFrom([]int{1, 1, 200}).Draw(t, "times"))
	})
	gittest.Property(t, func(t *rapid.T) {
		var probes []transcripts.Probe
		for _, op := range []probe.Op{probe.Status, probe.Walk, probe.Status} {
			probes = append(probes, transcripts.Probe{
				Question: probe.Question{
					Op: op, Site: ".", Path: bytes.Draw(t, "path"), GitDir: bytes.Draw(t, "gitDir"), Input: bytes.Draw(t, "input"),
					Args: probe.ListOf(bytes.Draw(t, "arg")), Filters: probe.ListOf(bytes.Draw(t, "filter")), Objects: bytes.Draw(t, "objects"),
				},
				Answer: probe.Answer{
					State: probe.Answered, Argv: []string{bytes.Draw(t, "argv")}, Exit: rapid.IntRange(-1, 2).Draw(t, "exit"),
					Stdout: bytes.Draw(t, "stdout"), Stderr: bytes.Draw(t, "stderr"), Start: time.Unix(1e9, 5), Duration: time.Second,
				},
			})
		}
		text, digest, err := record(probes)
		read, readErr := transcripts.Read(strings.NewReader(text))
		err = errors.Join(err, readErr)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(probes, read.Probes); diff != "" {
			t.Fatal(diff)
		}
		if want := fmt.Sprintf("%x", sha256.Sum256([]byte(text))); digest != want || read.Digest != want {
			t.Fatalf("the digests are %s and %s, and the file's is %s", digest, read.Digest, want)
		}
	})
}

func sameAnswers(n int, answer string) []transcripts.Probe {
	probes := make([]transcripts.Probe, n)
	for i := range probes {
		probes[i] = transcripts.Probe{Question: probe.Question{Op: probe.Files, Site: fmt.Sprint(i)}, Answer: probe.Answer{Stdout: answer}}
	}
	return probes
}

func TestALargeAnswerIsCompressedAndStoredOnce(t *testing.T) {
	answer := strings.Repeat("src/some/file.go\x00", 10_000)
	text, _, err := record(sameAnswers(20, answer))
	if n := strings.Count(text, `"gzip"`); err != nil || n != 1 || len(text) > len(answer)/20 {
		t.Errorf("%d copies in %d bytes, error %v", n, len(text), err)
	}
	if got := transcripttest.Read(t, text).Probes; len(got) != 20 || got[19].Answer.Stdout != answer {
		t.Error("the last answer did not come back")
	}
}

func TestAShortAnswerIsWrittenOutUntilItKeepsComing(t *testing.T) {
	answer := strings.Repeat("dir ", 50)
	text, _, err := record(sameAnswers(20, answer))
	if plain, packed := strings.Count(text, answer), strings.Count(text, `"gzip"`); err != nil || plain != 2 || packed != 1 {
		t.Errorf("%d plain and %d packed copies, error %v", plain, packed, err)
	}
	for _, p := range transcripttest.Read(t, text).Probes {
		if p.Answer.Stdout != answer {
			t.Errorf("record %d came back as %q", p.Answer.Seq, p.Answer.Stdout)
		}
	}
}

func TestManySafeHoldingsArePackedAndNoOthers(t *testing.T) {
	for _, safe := range []int{100, 101} {
		var all []report.Holding
		counts := map[report.Disposition]int{report.LocalOnly: 150, report.Undetermined: 1, report.Published: safe - 1, report.Integrated: 1}
		for _, d := range []report.Disposition{report.LocalOnly, report.Undetermined, report.Published, report.Integrated} {
			for i := range counts[d] {
				all = append(all, report.Holding{Name: fmt.Sprint("branch-", i), Disposition: d})
			}
		}
		var out strings.Builder
		r := transcripts.NewRecorder(nil)
		r.Start(&out, transcripts.Run{})
		if _, err := r.Finish(report.Report{Holdings: all}); err != nil {
			t.Fatal(err)
		}
		if got, want := strings.Count(out.String(), `"disposition"`), map[int]int{100: 251, 101: 151}[safe]; got != want {
			t.Errorf("with %d safe holdings, %d are written out, want %d", safe, got, want)
		}
		if diff := cmp.Diff(all, transcripttest.Read(t, out.String()).Report().Holdings); diff != "" {
			t.Error(diff)
		}
	}
}

func TestTheOrderDoesNotDependOnJobs(t *testing.T) {
	w := transcripttest.Busy(t)
	asked := func(jobs int) (questions []probe.Question) {
		for _, p := range transcripttest.Read(t, transcripttest.Record(t, gate.Options{Dir: w.Clone, Jobs: jobs})).Probes {
			questions = append(questions, p.Question)
		}
		return questions
	}
	if diff := cmp.Diff(asked(1), asked(16)); diff != "" {
		t.Error(diff)
	}
}

// wholeLines fails a test for a write after which a kill would leave half a record.
type wholeLines struct {
	t      *testing.T
	writes int
}

func (w *wholeLines) Write(p []byte) (int, error) {
	w.writes++
	if len(p) > 0 && p[len(p)-1] != '\n' {
		w.t.Errorf("write %d ends within a record", w.writes)
	}
	return len(p), nil
}

func TestRecordsAreWrittenWholeAsTheRunGoes(t *testing.T) {
	out := &wholeLines{t: t}
	if _, err := gate.Check(t.Context(), gate.Options{Dir: transcripttest.Busy(t).Clone, TranscriptTo: out}); err != nil || out.writes < 3 {
		t.Errorf("%d writes, error %v", out.writes, err)
	}
}
