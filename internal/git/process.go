package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/converge-gate/converge-gate/internal/secret"
)

// A terminal says what a process may do with the user's terminal.
type terminal int

const (
	// background gives git a process group of its own, which can be ended as a whole.
	background terminal = iota
	// detached also takes the terminal away, so that neither git nor ssh can prompt.
	detached
	// foreground leaves git in the gate's process group, where it can ask for a password.
	foreground
)

// A process is one run of git. It gets no environment but its variables, and it ends, with
// all that it started, when its context does.
type process struct {
	// args come after "git".
	args []string
	// dir is the working directory, with slashes.
	dir string
	// variables are the whole environment, each as NAME=value. Of two with one name, the later counts.
	variables []string
	// config outranks every config file.
	config []setting
	// stdin may be nil.
	stdin io.Reader
	// read consumes the standard output. If it fails, the process is ended.
	read     func(io.Reader) error
	terminal terminal
	// writes is set for a command that may hold lock files. It gets a moment to remove them before it is killed.
	writes bool
}

// An exit is how a process ended.
type exit struct {
	// argv is empty if no process was started.
	argv []string
	code int
	// stderr has its credentials redacted.
	stderr string
}

// runWithin is [process.run] with a time limit.
func (p *process) runWithin(ctx context.Context, limit time.Duration) (exit, error) {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	ended, err := p.run(limited)
	switch {
	case err != nil && ctx.Err() != nil:
		err = fmt.Errorf("interrupted: %w", ctx.Err())
	case err != nil && limited.Err() != nil:
		err = fmt.Errorf("timed out after %s", limit)
	}
	return ended, err
}

// foundOnPath has the place of git for each value of PATH that was searched.
var foundOnPath sync.Map

// findGit searches PATH again only if git is no longer where it was. A reading may start hundreds of processes.
func findGit() (string, error) {
	searched := os.Getenv("PATH")
	if found, ok := foundOnPath.Load(searched); ok {
		if git, err := exec.LookPath(found.(string)); err == nil {
			return git, nil
		}
	}
	git, err := exec.LookPath("git")
	if err == nil {
		foundOnPath.Store(searched, git)
	}
	return git, err
}

// run returns an error only if git did not run to an exit of its own, or if read failed.
func (p *process) run(ctx context.Context) (exit, error) {
	git, err := findGit()
	if err != nil {
		return exit{}, fmt.Errorf("git is not installed, or not on PATH: %w", err)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var stderr head
	cmd := exec.CommandContext(ctx, git, p.args...)
	cmd.Dir = filepath.FromSlash(p.dir)
	cmd.Env = environ(p.variables, p.config)
	cmd.Stdin = p.stdin
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	isolate(cmd, p)
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return exit{}, err
	}
	if err := cmd.Start(); err != nil {
		return exit{}, err
	}
	// A process that left the group could otherwise hold the pipe open for ever.
	defer context.AfterFunc(ctx, func() { _ = stdout.Close() })()

	readErr := p.read(stdout)
	if readErr != nil {
		stop()
	}
	waitErr := cmd.Wait()
	ended := exit{argv: cmd.Args, code: cmd.ProcessState.ExitCode(), stderr: secret.Redact(stderr.String())}
	var failure *exec.ExitError
	switch {
	case readErr != nil:
		return ended, readErr
	case errors.As(waitErr, &failure) && failure.Exited() && ctx.Err() == nil:
		return ended, nil
	case errors.Is(waitErr, exec.ErrWaitDelay) && p.writes:
		// Git succeeded, and left a helper running with its stderr: a credential cache, or ssh's master.
		return ended, nil
	}
	return ended, waitErr
}
