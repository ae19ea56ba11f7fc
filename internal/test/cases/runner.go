package cases

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

// A Runner runs cases against one build of the gate.
type Runner struct {
	// Gate is the path of the binary.
	Gate    string
	Variant Variant
	// Scratch is an empty directory for the repositories, which other users can enter.
	Scratch string
	// Replay replaces the replay of each transcript by this build's own rules.
	Replay func(file string, t *transcripts.Transcript) error
	// After is called after each run of the gate, while its repository still exists.
	After func(Reading) error
}

// NewScratch makes a directory for [Runner.Scratch]. The caller removes it.
func NewScratch() (string, error) {
	dir, err := os.MkdirTemp("", "converge-gate-cases-")
	if err != nil {
		return "", err
	}
	return dir, os.Chmod(dir, 0o755)
}

// A Result is how one case went. It passed if Skipped is empty and Failed is false.
type Result struct {
	// Skipped says what the machine lacks.
	Skipped  string
	Failed   bool
	Output   string
	Readings []*Reading
}

// A Reading is one run of the gate.
type Reading struct {
	Answer
	// Manifest has the mode and content of everything in the fixture, by path.
	Manifest map[string]string
	// Raw is the transcript's file. It is empty, and Transcript nil, after bad usage.
	Raw        []byte
	Transcript *transcripts.Transcript
	// Path is where that file is.
	Path string
	// Rerun runs another command of the gate on the same state, and returns its
	// transcripts. It works only until [Runner.After] returns.
	Rerun func(stdin string, args ...string) ([][]byte, error)

	report report.Report
	// judged is set once the script has asserted a verdict.
	judged bool
	// unclaimed are the reasons that the script has not asserted yet.
	unclaimed []claim
}

// Run runs one case on a fresh repository. It is safe to run different cases at once.
func (r Runner) Run(c Case) Result {
	s := &script{Runner: r}
	done := make(chan struct{})
	go func() { // testscript ends a script as package testing does, with Goexit
		defer close(done)
		testscript.RunT(s, testscript.Params{
			Files: []string{c.File}, WorkdirRoot: r.Scratch, Setup: s.setUp, Cmds: s.commands(), Condition: r.condition,
			RequireExplicitExec: true, RequireUniqueNames: true,
			// The later runs of a failed case are evidence too.
			ContinueOnError: true,
			Deadline:        time.Now().Add(10 * time.Minute),
		})
	}()
	<-done
	if s.Skipped == "" && !s.Failed {
		s.fail(s.omissions(c))
	}
	s.fail(remove(filepath.Join(r.Scratch, "script-"+c.Name)))
	return s.Result
}

// omissions holds a script to asserting all that the gate said.
func (s *script) omissions(c Case) error {
	var errs []error
	if len(s.Readings) != len(c.Expected) {
		errs = append(errs, fmt.Errorf("the gate ran %d times, and the script has %d runs", len(s.Readings), len(c.Expected)))
	}
	for i, r := range s.Readings {
		if r.Transcript != nil && !r.judged {
			errs = append(errs, fmt.Errorf("run %d (%s): the script asserts no verdict", i+1, r.Command))
		}
		for _, reason := range r.unclaimed {
			errs = append(errs, fmt.Errorf("run %d (%s): the script does not expect: %s", i+1, r.Command, reason))
		}
	}
	return errors.Join(errs...)
}

// remove also deletes what a script made read-only.
func remove(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o755) // RemoveAll reports what is left
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// A script is the state of one case as it runs. It is also testscript's T.
type script struct {
	Runner
	Result
	// env is the gate's environment.
	env []string
	// denied are the paths that are unreadable while the gate runs.
	denied []string
}

func (s *script) fail(err error) {
	if err != nil {
		s.Failed = true
		s.Log("FAIL: ", err)
	}
}

func (s *script) Log(args ...any) {
	s.Output += strings.TrimSuffix(fmt.Sprint(args...), "\n") + "\n"
}

func (s *script) Skip(args ...any) {
	s.Skipped = "the script skipped itself"
	if len(args) > 0 {
		s.Skipped = fmt.Sprint(args...)
	}
	runtime.Goexit()
}

func (s *script) Fatal(args ...any) {
	s.Log(args...)
	s.FailNow()
}

func (s *script) FailNow() {
	s.Failed = true
	runtime.Goexit()
}

func (s *script) Run(_ string, f func(testscript.T)) { f(s) }
func (s *script) Parallel()                          {}
func (s *script) Verbose() bool                      { return false }
