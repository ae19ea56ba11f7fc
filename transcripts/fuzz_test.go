package transcripts_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/test/transcripttest"
	"github.com/converge-gate/converge-gate/internal/view/transcriptpage"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/transcripts"
)

// FuzzRead also reads each input with its chain recomputed, or few would get past the second line.
func FuzzRead(f *testing.F) {
	// The vectors are of earlier rules, and so are never replayed.
	current := transcripttest.Record(f, gate.Options{Dir: transcripttest.Busy(f).Clone})
	f.Add(current)
	for _, c := range published {
		f.Add(vector(f, c.name))
	}
	f.Add(afterRun(withResult(`{"blob":1,"size":%d,"gzip":%q}`, mib, gzipBomb(1)), withResult(`{"base64":"/w=="}`)))
	// Small enough to be let in, and for the fuzzer to change quickly.
	for _, file := range transcripttest.Hostile(f, current, 0.05) {
		if len(file) < 100<<10 {
			f.Add(file)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.HasPrefix(text, "PK") {
			if read, err := transcripts.Open(transcripttest.File(t, text)); err != nil && read != nil && read.End != nil {
				t.Fatalf("error %v, with an end record", err)
			}
		}
		for _, text := range []string{text, transcripttest.Rechain(text)} {
			read, err := transcripts.Read(strings.NewReader(text))
			if err != nil && (read.End != nil || !errors.Is(err, transcripts.ErrDamaged) && !errors.Is(err, transcripts.ErrNewer)) {
				t.Fatalf("error %v, with the end record %v", err, read.End)
			}
			audit := reading.AuditTranscript(t.Context(), read)
			if err := transcriptpage.NewRun(audit).Text(io.Discard); err != nil {
				t.Fatal(err)
			}
			if audit.Status == reading.Reproduced && (err != nil || len(read.Probes) == 0) {
				t.Fatalf("reproduced from %d probes, with the error %v", len(read.Probes), err)
			}
		}
	})
}

// FuzzVerify runs the rules on a real reading, with one answer replaced.
func FuzzVerify(f *testing.F) {
	honest := transcripttest.Read(f, transcripttest.Record(f, gate.Options{Dir: transcripttest.Busy(f).Clone, Size: true}))
	for i, p := range honest.Probes {
		f.Add(uint(i), p.Answer.Stdout, p.Answer.Exit)
	}
	f.Fuzz(func(t *testing.T, i uint, stdout string, exit int) {
		changed := *honest
		changed.Probes = slices.Clone(honest.Probes)
		a := &changed.Probes[i%uint(len(changed.Probes))].Answer
		a.Stdout, a.Exit = stdout, exit
		v := gate.Verify(t.Context(), &changed)
		if (v.Status == gate.Reproduced) != (len(v.Details) == 0) || !words.Printable(strings.Join(v.Details, " ")) {
			t.Fatalf("%#v", v)
		}
	})
}
