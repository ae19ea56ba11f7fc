package cases

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/transcripts"
)

const exitUsage = 2

// runGate runs the binary and asserts its exit code. It also asserts what holds
// for every run: no byte changed, and the transcript replays.
func (s *script) runGate(ts *testscript.TestScript, command string, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	r := &Reading{Answer: newAnswer(command, args[1:], -1)}
	s.Readings = append(s.Readings, r)
	root, work := ts.Getenv("ROOT"), ts.Getenv("WORK")
	r.Manifest, err = gittest.Snapshot(root)
	ts.Check(err)

	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, s.Gate, append([]string{command, "--format=json", "--transcript-dir=" + work + "/runs"}, args[1:]...)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = ts.MkAbs("."), s.env, &stdout, &stderr
	ts.Check(s.execute(cmd, work))
	r.Exit = cmd.ProcessState.ExitCode()
	_, err = ts.Stderr().Write(stderr.Bytes())
	errs := []error{err, unchanged(root, r.Manifest)}

	// A Go program that panics also exits with 2.
	if r.Exit != exitUsage || !strings.HasPrefix(stderr.String(), "converge-gate: ") {
		errs = append(errs, s.examine(r, stdout.Bytes()))
	}
	if r.Exit != want {
		errs = append(errs, fmt.Errorf("exit %d, want %d; the reasons are %s", r.Exit, want, r.unclaimed))
	}
	ts.Check(errors.Join(errs...))
	if s.After != nil && r.Transcript != nil {
		r.Path = r.report.Transcript
		r.Rerun = func(stdin string, args ...string) ([][]byte, error) { return s.rerun(ts, stdin, args) }
		ts.Check(s.After(*r))
	}
}

// rerun returns nothing if the gate wrote no transcript, as after bad usage.
func (s *script) rerun(ts *testscript.TestScript, stdin string, args []string) ([][]byte, error) {
	work := ts.Getenv("WORK")
	runs := work + "/reruns"
	if err := os.RemoveAll(runs); err != nil {
		return nil, err
	}
	cmd := exec.Command(s.Gate, append(args, "--transcript-dir="+runs)...)
	cmd.Dir, cmd.Env, cmd.Stdin = ts.MkAbs("."), s.env, strings.NewReader(stdin)
	if err := s.execute(cmd, work); err != nil {
		return nil, err
	}
	written, err := filepath.Glob(runs + "/*/" + transcripts.FileName)
	if err != nil {
		return nil, err
	}
	var all [][]byte
	for _, file := range written {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		all = append(all, data)
	}
	return all, nil
}

// execute runs the gate with the denied paths unreadable. Permissions do not
// bind root, who therefore hands the whole world to another user.
func (s *script) execute(cmd *exec.Cmd, work string) (err error) {
	if len(s.denied) > 0 && os.Geteuid() == 0 {
		if err := dropRoot(cmd, work); err != nil {
			return err
		}
	}
	for _, path := range s.denied {
		info, statErr := os.Stat(path)
		if statErr != nil {
			return statErr
		}
		if err := os.Chmod(path, 0); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.Chmod(path, info.Mode())) }()
	}
	if err := cmd.Run(); cmd.ProcessState == nil {
		return err
	}
	return nil
}

func unchanged(root string, before map[string]string) error {
	after, err := gittest.Snapshot(root)
	if err != nil || maps.Equal(before, after) {
		return err
	}
	var changed []string
	for _, state := range []map[string]string{before, after} {
		for path := range state {
			if before[path] != after[path] {
				changed = append(changed, path)
			}
		}
	}
	slices.Sort(changed)
	return fmt.Errorf("the gate changed the repository: %q", slices.Compact(changed))
}

// examine reads the report and its transcript, and holds them to each other.
func (s *script) examine(r *Reading, stdout []byte) (err error) {
	if err := json.Unmarshal(stdout, &r.report); err != nil {
		return fmt.Errorf("the gate printed no report: %w", err)
	}
	for _, reason := range r.report.Reasons() {
		r.unclaimed = append(r.unclaimed, claimOf(reason))
		if !reason.Waived {
			r.addCode(string(reason.Code))
		}
	}
	r.Raw, err = os.ReadFile(r.report.Transcript)
	if err != nil {
		return fmt.Errorf("the gate left no transcript: %w", err)
	}
	t, err := transcripts.Open(r.report.Transcript)
	if err != nil {
		return err
	}
	r.Transcript = t
	switch recorded := t.Report().Outcome; {
	case t.Run.Mode != transcripts.Real:
		return fmt.Errorf("the transcript's mode is %s", t.Run.Mode)
	case t.Digest != r.report.Digest:
		return errors.New("the report's digest is not that of the transcript")
	case recorded != r.report.Outcome || recorded.ExitCode() != r.Exit:
		return fmt.Errorf("the transcript says %s, the report %s and the exit code %d", recorded, r.report.Outcome, r.Exit)
	case s.Replay != nil:
		return s.Replay(r.report.Transcript, t)
	}
	return Reproduce(t)
}

// Reproduce returns an error unless this build's rules derive the transcript's verdicts again.
func Reproduce(t *transcripts.Transcript) error {
	if v := gate.Verify(context.Background(), t); v.Status != gate.Reproduced {
		return fmt.Errorf("the transcript's replay says %s: %s", v.Status, strings.Join(v.Details, "; "))
	}
	return nil
}
