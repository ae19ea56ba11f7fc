package probe

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// runGit returns an error only if git did not run to an exit of its own.
func (r *Runner) runGit(ctx context.Context, q Question) (Answer, error) {
	if r.gitErr != nil {
		return Answer{}, fmt.Errorf("git is not installed, or not on PATH: %w", r.gitErr)
	}
	op := gitTable[q.Op]
	args, err := op.arguments(q)
	if err != nil {
		return Answer{}, err
	}
	call := hardened(r.env, q)
	if op.prepare != nil {
		cleanUp, err := op.prepare(q, &call)
		if err != nil {
			return Answer{}, err
		}
		defer cleanUp()
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := exec.CommandContext(ctx, r.git, args...)
	cmd.Dir, cmd.Env = filepath.FromSlash(q.Path), call.environ()
	cmd.WaitDelay = time.Second
	isolate(cmd, q.Op == Remote)
	if q.Input != "" {
		cmd.Stdin = strings.NewReader(q.Input)
	}
	var stderr head
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return Answer{}, err
	}
	if err := cmd.Start(); err != nil {
		return Answer{}, err
	}
	// A process that left the group could otherwise hold the pipe open for ever.
	defer context.AfterFunc(ctx, func() { _ = stdout.Close() })()

	out, readErr := op.read(q, stdout)
	if readErr != nil {
		stop()
	}
	waitErr := cmd.Wait()
	a := Answer{Argv: cmd.Args, Exit: cmd.ProcessState.ExitCode(), Stdout: out, Stderr: redact(stderr.String())}
	var exit *exec.ExitError
	if errors.As(waitErr, &exit) && exit.Exited() && ctx.Err() == nil {
		waitErr = nil
	}
	if readErr != nil {
		return a, readErr
	}
	return a, waitErr
}

func (op gitOp) arguments(q Question) ([]string, error) {
	var args []string
	if q.Op != Version {
		if q.GitDir == "" || q.Path == "" {
			return nil, errors.New("the question names no git directory and working tree")
		}
		// Always --work-tree: a core.worktree from a container is fatal otherwise.
		args = []string{"--no-pager", "--git-dir=" + q.GitDir, "--work-tree=" + q.Path}
	}
	if op.line != nil {
		for line := range strings.Lines(q.Input) {
			if !op.line(strings.TrimSuffix(line, "\n")) {
				return nil, fmt.Errorf("%q is no input for the %s question", line, q.Op)
			}
		}
	}
	if op.args == nil {
		return append(args, op.argv...), nil
	}
	operands, err := op.args(q.Args.Items())
	return slices.Concat(args, op.argv, operands), err
}

func afterDashes(args []string) ([]string, error) {
	return append([]string{"--"}, args...), nil
}

// matching takes exactly one operand, which must match the pattern.
func matching(pattern *regexp.Regexp, prefix string) func([]string) ([]string, error) {
	return func(args []string) ([]string, error) {
		if len(args) != 1 || !pattern.MatchString(args[0]) {
			return nil, fmt.Errorf("%q does not match %s", args, pattern)
		}
		return []string{prefix + args[0], "--"}, nil
	}
}

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 32<<10) }}

func (op gitOp) read(q Question, stdout io.Reader) (string, error) {
	in := readers.Get().(*bufio.Reader)
	defer readers.Put(in)
	in.Reset(stdout)
	if op.reduce == nil {
		return readAll(in)
	}
	out, err := op.reduce(q, in)
	if err == nil {
		_, err = in.WriteTo(io.Discard)
	}
	return out, err
}

// readAll collects chunks and joins them once, so that its peak is twice the
// answer at most, and the limit at most when the answer is too large.
func readAll(in *bufio.Reader) (string, error) {
	var chunks []string
	for total := 0; ; {
		chunk, err := in.Peek(in.Size())
		if total += len(chunk); total > MaxAnswer {
			return "", errTooLarge
		}
		chunks = append(chunks, string(chunk))
		_, _ = in.Discard(len(chunk)) // they are in the buffer
		if errors.Is(err, io.EOF) {
			return strings.Join(chunks, ""), nil
		}
		if err != nil {
			return "", err
		}
	}
}

func whole(reduce func(string) string) reducer {
	return func(_ Question, in *bufio.Reader) (string, error) {
		out, err := readAll(in)
		return reduce(out), err
	}
}

// head keeps the first whole lines written to it. A line cut short could hold
// half a credential that redaction no longer recognises.
type head struct {
	kept []byte
	cut  bool
}

func (h *head) Write(p []byte) (int, error) {
	room := 64<<10 - len(h.kept)
	h.kept, h.cut = append(h.kept, p[:min(room, len(p))]...), h.cut || len(p) > room
	return len(p), nil
}

// ReadFrom spares each process a large buffer for a stream that is usually empty.
func (h *head) ReadFrom(r io.Reader) (int64, error) {
	return io.CopyBuffer(struct{ io.Writer }{h}, struct{ io.Reader }{r}, make([]byte, 512))
}

func (h *head) String() string {
	s := string(h.kept)
	if h.cut {
		return s[:strings.LastIndexByte(s, '\n')+1] + "[more was cut]\n"
	}
	return s
}
