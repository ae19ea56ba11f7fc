package cases

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
	"github.com/converge-gate/converge-gate/verdict"
)

// A Sweep is the result of failing each probe of one reading in each way.
type Sweep struct {
	// Runs counts the faulted readings, and Replayed those whose transcript was replayed.
	Runs, Replayed int
	// Sample is the last transcript that was replayed.
	Sample []byte
}

// Sweep repeats a reading in this process, once for each probe and fault, while
// its repository still exists. It returns an error for each fault under which a
// site that was kept passes, or a finding that did not need the probe is lost.
func (r Reading) Sweep(depth Depth) (Sweep, error) {
	m := r.memory()
	var s Sweep
	base, err := m.read(probe.Question{}, fault{}, nil)
	if err != nil || base.Outcome != r.report.Outcome {
		return s, errors.Join(err, fmt.Errorf("with no fault, the outcome is %s and not %s", base.Outcome, r.report.Outcome))
	}
	var errs []error
	for i, q := range base.asked {
		for _, f := range depth.faults(i + len(base.asked)) {
			var transcript *bytes.Buffer
			s.Runs++
			if depth.replays(s.Runs) {
				transcript = &bytes.Buffer{}
			}
			got, err := m.read(q, f, transcript)
			if err == nil {
				err = got.keeps(base, q)
			}
			if err == nil && transcript != nil {
				s.Replayed, s.Sample = s.Replayed+1, transcript.Bytes()
				err = replayHarness(s.Sample)
			}
			if err != nil {
				errs = append(errs, fmt.Errorf("%s, after the %s of %s at %q for %q: %w", r.Command, f.name, q.Op, q.Path, q.Site, err))
			}
		}
	}
	return s, errors.Join(errs...)
}

// Faulted repeats a reading with one probe spoiled, and returns its transcript.
// The turn picks the probe and the fault.
func (r Reading) Faulted(turn int) ([]byte, error) {
	probes, faults := r.Transcript.Probes, slices.Concat(failures, lies)
	var transcript bytes.Buffer
	_, err := r.memory().read(probes[turn%len(probes)].Question.Key(), faults[turn%len(faults)], &transcript)
	return transcript.Bytes(), err
}

func (r Reading) memory() *memory {
	m := &memory{run: r.Transcript.Run, answers: map[probe.Question]probe.Answer{}}
	for _, p := range r.Transcript.Probes {
		m.answers[p.Question.Key()] = p.Answer
	}
	return m
}

// memory answers as the first run was answered, and asks git only what is new.
type memory struct {
	run     transcripts.Run
	answers map[probe.Question]probe.Answer
}

// A trial is a report and its questions, in the order of their records.
type trial struct {
	report.Report
	asked []probe.Question
}

func (m *memory) read(target probe.Question, f fault, transcript *bytes.Buffer) (t trial, err error) {
	o, targets := options(m.run)
	o.NoTranscript = transcript == nil
	if transcript != nil {
		o.TranscriptTo = transcript
	}
	o.Wrap = func(runner probe.Asker) probe.Asker {
		return probe.AskerFunc(func(ctx context.Context, questions []probe.Question) []probe.Answer {
			answers := make([]probe.Answer, len(questions))
			for i, q := range questions {
				key := q.Key()
				a, known := m.answers[key]
				if !known {
					a = runner.Ask(ctx, questions[i:i+1])[0]
					m.answers[key] = a
				}
				if key == target {
					a = f.spoil(q, a)
				}
				a.Seq = 0
				answers[i], t.asked = a, append(t.asked, key)
			}
			return answers
		})
	}
	if m.run.Command == report.CheckCommand {
		t.Report, err = gate.Check(context.Background(), o)
	} else {
		t.Report, err = gate.Removable(context.Background(), o, targets...)
	}
	return t, err
}

// keeps returns an error if the fault in one question cost more than that question's answer.
func (t trial) keeps(base trial, faulted probe.Question) error {
	if base.Outcome.ExitCode() != 0 && t.Outcome.ExitCode() == 0 {
		return fmt.Errorf("the outcome went from %s to %s", base.Outcome, t.Outcome)
	}
	for _, site := range t.Sites {
		kept := func(s report.Site) bool { return s.Path == site.Path && s.Outcome.ExitCode() != 0 }
		if site.Outcome.ExitCode() == 0 && slices.ContainsFunc(base.Sites, kept) && base.Command == report.RemovableCommand {
			return fmt.Errorf("the site %s was kept, and is now %s", site.Path, site.Outcome)
		}
	}
	for _, want := range base.Reasons() {
		// A finding is owed if the probes behind it were asked again and not spoiled.
		owed := want.Kind == verdict.Holds && !slices.ContainsFunc(want.Probes, func(seq int) bool {
			q := base.asked[seq-2] // the run record is the first
			return q == faulted || !slices.Contains(t.asked, q)
		})
		// Whether a commit is elsewhere also rests on every probe for the clone as a whole.
		if ofFiles := want.Code == verdict.Uncommitted || want.Code == verdict.Ignored; !ofFiles && !ofWorkingFiles(faulted.Op) {
			owed = false
		}
		if owed && !slices.ContainsFunc(t.Reasons(), func(got verdict.Reason) bool {
			return got.Kind == want.Kind && got.Site == want.Site && got.Submodule == want.Submodule &&
				(got.Code == want.Code || ofWorkingFiles(faulted.Op))
		}) {
			return fmt.Errorf("it no longer reports: %s", want.Message)
		}
	}
	return nil
}

func ofWorkingFiles(op probe.Op) bool {
	return slices.Contains([]probe.Op{
		probe.Status, probe.Staged, probe.Files, probe.Recheck, probe.Attributes, probe.Ignores, probe.Index,
		probe.Frontier, probe.Same, probe.Blobs, probe.Measure, probe.Lock, probe.Processes, probe.Alive, probe.Clock,
		probe.Explore, probe.Spares, probe.Mounts, probe.Pinned,
	}, op)
}

func replayHarness(raw []byte) error {
	t, err := transcripts.Read(bytes.NewReader(raw))
	if err != nil {
		return err
	}
	if t.Run.Mode != transcripts.Harness {
		return fmt.Errorf("the transcript's mode is %s", t.Run.Mode)
	}
	return Reproduce(t)
}

// options turns a run record back into the call that wrote it. Scripts name
// sites by their full paths, so only the start needs the working directory.
func options(run transcripts.Run) (o gate.Options, targets []string) {
	list := func(name string) (values []string) {
		for _, value := range run.Options[name] {
			values = append(values, string(value))
		}
		return values
	}
	one := func(name string) string { return cmp.Or(list(name)...) }
	o = gate.Options{
		Dir: one("dir"), Strict: one("strict") == "true", Deep: one("deep") == "true", Live: one("live") == "true",
		Places: list("place"), Disposable: list("disposable"), Precious: list("precious"), Map: list("map"),
		Targets: list("target"), Bare: one("bare"), LockFiles: list("lock-file"), Config: one("config"), CI: run.CI,
	}
	o.MinIdle, _ = time.ParseDuration(one("min-idle")) // the gate wrote it
	for _, code := range list("allow") {
		o.Allow = append(o.Allow, verdict.Code(code))
	}
	targets = list("paths")
	if len(targets) == 0 {
		o.Dir = cmp.Or(o.Dir, one("cwd"))
	}
	return o, targets
}
