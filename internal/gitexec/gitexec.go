// Package gitexec starts git processes. No other package that ships starts any process.
//
// It knows no git command. It sees to three things that every command needs:
//
//   - The environment is the one given, and nothing of the gate's own leaks into it.
//   - The process ends with its context or its time limit, and so does all that it started.
//   - Output is streamed to the caller, and diagnostics are kept only up to a bound.
package gitexec

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"time"
)

// Terminal says what a process may do with the user's terminal.
type Terminal int

const (
	// Background gives git a process group of its own, which can be ended as a whole.
	Background Terminal = iota
	// Detached also takes the terminal away, so that neither git nor ssh can prompt.
	Detached
	// Foreground leaves git in the gate's process group, where it can ask for a password.
	Foreground
)

// A Process is one run of git.
type Process struct {
	// Args come after "git".
	Args []string
	// Dir is the working directory, with slashes.
	Dir string
	// Variables are the whole environment, each as NAME=value. Of two with one name, the later counts.
	Variables []string
	// Config outranks every config file.
	Config []Setting
	// Stdin may be nil.
	Stdin io.Reader
	// Read consumes the standard output. If it fails, the process is ended.
	Read func(io.Reader) error
	// Limit is how long it may take. Zero leaves that to the context.
	Limit    time.Duration
	Terminal Terminal
	// Writes is set for a command that may hold lock files. It gets a moment to remove them before it is killed.
	Writes bool
}

// An Exit is how a process ended.
type Exit struct {
	// Argv is empty if no process was started.
	Argv   []string
	Code   int
	Stderr string
}

// Run returns an error only if git did not run to an exit of its own, or if Read failed.
func Run(ctx context.Context, p Process) (Exit, error) {
	git, err := exec.LookPath("git")
	if err != nil {
		return Exit{}, fmt.Errorf("git is not installed, or not on PATH: %w", err)
	}
	if p.Limit <= 0 {
		return run(ctx, git, p)
	}
	limited, cancel := context.WithTimeout(ctx, p.Limit)
	defer cancel()
	exit, err := run(limited, git, p)
	switch {
	case err != nil && ctx.Err() != nil:
		err = fmt.Errorf("interrupted: %w", ctx.Err())
	case err != nil && limited.Err() != nil:
		err = fmt.Errorf("timed out after %s", p.Limit)
	}
	return exit, err
}

func run(ctx context.Context, git string, p Process) (Exit, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var stderr head
	cmd := exec.CommandContext(ctx, git, p.Args...)
	cmd.Dir = filepath.FromSlash(p.Dir)
	cmd.Env = environ(p.Variables, p.Config)
	cmd.Stdin = p.Stdin
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	isolate(cmd, p)
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return Exit{}, err
	}
	if err := cmd.Start(); err != nil {
		return Exit{}, err
	}
	// A process that left the group could otherwise hold the pipe open for ever.
	defer context.AfterFunc(ctx, func() { _ = stdout.Close() })()

	readErr := p.Read(stdout)
	if readErr != nil {
		stop()
	}
	waitErr := cmd.Wait()
	exit := Exit{Argv: cmd.Args, Code: cmd.ProcessState.ExitCode(), Stderr: stderr.String()}
	var failure *exec.ExitError
	switch {
	case readErr != nil:
		return exit, readErr
	case errors.As(waitErr, &failure) && failure.Exited() && ctx.Err() == nil:
		return exit, nil
	case errors.Is(waitErr, exec.ErrWaitDelay) && p.Writes:
		// Git succeeded, and left a helper running with its stderr: a credential cache, or ssh's master.
		return exit, nil
	}
	return exit, waitErr
}
