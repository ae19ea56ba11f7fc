package probe

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/converge-gate/converge-gate/internal/gitexec"
)

// runGit returns an error only if git did not run to an exit of its own.
func (r *Runner) runGit(ctx context.Context, q Question) (Answer, error) {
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

	if op.run != nil {
		return op.run(ctx, q, args, call)
	}
	var out string
	p := gitexec.Process{Args: args, Dir: q.Path, Variables: call.env, Config: call.config}
	p.Read = func(stdout io.Reader) (err error) {
		out, err = op.read(q, stdout)
		return err
	}
	if q.Input != "" {
		p.Stdin = strings.NewReader(q.Input)
	}
	if q.Op == Remote {
		p.Terminal = gitexec.Detached
	}
	exit, err := gitexec.Run(ctx, p)
	return Answer{Argv: exit.Argv, Exit: exit.Code, Stdout: out, Stderr: redact(exit.Stderr)}, err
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
		total += len(chunk)
		if total > MaxAnswer {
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
