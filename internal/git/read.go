package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/converge-gate/converge-gate/probe"
)

// A Reducer turns git's output into the answer that is recorded.
type Reducer func(probe.Question, *bufio.Reader) (string, error)

// Ask runs the reading command for a question. It returns an error only if git did not
// run to an exit of its own, or if reduce failed. The caller fills in the answer's State.
func Ask(ctx context.Context, q probe.Question, reduce Reducer) (probe.Answer, error) {
	command := readTable[q.Op]
	args, err := command.arguments(q)
	if err != nil {
		return probe.Answer{}, err
	}
	p := hardenReading(q)
	p.args = args
	if command.prepare != nil {
		cleanUp, err := command.prepare(q, p)
		if err != nil {
			return probe.Answer{}, err
		}
		defer cleanUp()
	}
	if q.Op == probe.PushRemote {
		return listPushRemote(ctx, q, p, reduce)
	}
	if q.Input != "" {
		p.stdin = strings.NewReader(q.Input)
	}
	return p.answer(ctx, q, reduce)
}

func hardenReading(q probe.Question) *process {
	p := &process{dir: q.Path, variables: toConfigure()}
	p.apply(noHooks, noNetwork, noPrompts, always)
	if runtime.GOOS == "linux" {
		p.apply(exactCase)
	}
	for _, name := range q.Filters.Items() {
		for _, program := range []string{"clean", "process", "smudge"} {
			p.configure("filter."+name+"."+program, "")
		}
		p.configure("filter."+name+".required", "false")
	}
	if q.Objects != "" {
		p.borrow(q.Objects)
	}
	// The config question lists this setting last, which shows that its answer is whole.
	p.configure("convergegate.end", "true")
	return p
}

func (r readRow) arguments(q probe.Question) ([]string, error) {
	if len(r.argv) == 0 {
		return nil, fmt.Errorf("unknown question %q", q.Op)
	}
	var args []string
	if q.Op != probe.Version {
		if q.GitDir == "" || q.Path == "" {
			return nil, errors.New("the question names no git directory and working tree")
		}
		// Always --work-tree: a core.worktree from a container is fatal otherwise.
		args = []string{"--no-pager", "--git-dir=" + q.GitDir, "--work-tree=" + q.Path}
	}
	if r.line != nil {
		for line := range strings.Lines(q.Input) {
			if !r.line(strings.TrimSuffix(line, "\n")) {
				return nil, fmt.Errorf("%q is no input for the %s question", line, q.Op)
			}
		}
	}
	if r.args == nil {
		return append(args, r.argv...), nil
	}
	operands, err := r.args(q.Args.Items())
	return slices.Concat(args, r.argv, operands), err
}

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 32<<10) }}

// answer runs the process, and passes its output through reduce.
func (p *process) answer(ctx context.Context, q probe.Question, reduce Reducer) (probe.Answer, error) {
	var out string
	p.read = func(stdout io.Reader) (err error) {
		in := readers.Get().(*bufio.Reader)
		defer readers.Put(in)
		in.Reset(stdout)
		if out, err = reduce(q, in); err != nil {
			return err
		}
		_, err = in.WriteTo(io.Discard)
		return err
	}
	ended, err := p.run(ctx)
	return probe.Answer{Argv: ended.argv, Exit: ended.code, Stdout: out, Stderr: ended.stderr}, err
}
