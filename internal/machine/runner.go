// Package machine answers the questions of package probe from the real machine, and never changes it.
//
// [Runner] schedules the questions, and passes each to one of three parts:
//
//   - repository asks git, and cuts its output down to what may be recorded.
//   - files looks at the file system and at running processes.
//   - merges compares versions of files, to tell whether a change has landed.
package machine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/converge-gate/converge-gate/internal/machine/files"
	"github.com/converge-gate/converge-gate/internal/machine/limit"
	"github.com/converge-gate/converge-gate/internal/machine/merges"
	"github.com/converge-gate/converge-gate/internal/machine/repository"
	"github.com/converge-gate/converge-gate/internal/secret"
	"github.com/converge-gate/converge-gate/probe"
)

// A Runner answers questions from git and the file system. The zero Runner is
// ready to use. It must not be copied after its first use.
//
// Git runs a filter unless the question names it in Filters, so ask [probe.Config]
// before a question that reads working files.
type Runner struct {
	// Jobs is how many probes run at once. Zero means one more than the CPUs.
	Jobs int
	// Timeout bounds each probe. Zero means two minutes.
	Timeout time.Duration
	// RemoteTimeout, if set, takes its place for the probes that ask a remote.
	RemoteTimeout time.Duration
	// Pool, if set, takes the place of Jobs, so that several runners can share one bound.
	Pool *Pool
	// GitVersion, if set, is the answer to [probe.Version], so that several runners need only one process for it.
	GitVersion *probe.Answer
	// Progress, if set, is called as each probe finishes, by one goroutine at a time.
	Progress func(answered, asked int)

	once sync.Once

	mu              sync.Mutex
	expected        map[probe.Question]job
	answered, asked int
}

// A job answers one question. Of two goroutines that call it, one does the work and the other waits.
type job func() probe.Answer

func (r *Runner) setUp() {
	if r.Pool == nil {
		r.Pool = NewPool(r.Jobs)
	}
	r.expected = map[probe.Question]job{}
}

// Ask implements [probe.Asker]. It returns when no process for these questions is left.
func (r *Runner) Ask(ctx context.Context, questions []probe.Question) []probe.Answer {
	r.once.Do(r.setUp)
	r.count(0, len(questions))
	jobs := make([]job, len(questions))
	r.mu.Lock()
	for i, q := range questions {
		jobs[i] = r.expected[q.Key()]
		if jobs[i] == nil {
			jobs[i] = r.newJob(ctx, q)
		}
		delete(r.expected, q.Key())
	}
	r.mu.Unlock()

	answers := make([]probe.Answer, len(questions))
	spread(r.Pool.Jobs(), len(jobs), func(i int) {
		answers[i] = jobs[i]()
		r.count(1, 0)
	}).Wait()
	return answers
}

// Expect implements [probe.Expecter].
func (r *Runner) Expect(ctx context.Context, questions []probe.Question) {
	r.once.Do(r.setUp)
	var jobs []job
	r.mu.Lock()
	for _, q := range questions {
		if r.expected[q.Key()] == nil {
			r.expected[q.Key()] = r.newJob(ctx, q)
			jobs = append(jobs, r.expected[q.Key()])
		}
	}
	r.mu.Unlock()
	// What is asked meanwhile is a chain, in which each question waits for the one before. It keeps a CPU to
	// itself, since it would otherwise end last, and alone. The pool has one slot more than there are CPUs.
	spread(max(r.Pool.Jobs()-2, 1), len(jobs), func(i int) { jobs[i]() })
}

func (r *Runner) newJob(ctx context.Context, q probe.Question) job {
	return sync.OnceValue(func() probe.Answer {
		leave := r.Pool.enter(q.Op)
		defer leave()
		return r.answer(ctx, q)
	})
}

// spread starts goroutines that call do with each number below n, the lowest first.
func spread(goroutines, n int, do func(int)) *sync.WaitGroup {
	next := make(chan int, n)
	for i := range n {
		next <- i
	}
	close(next)
	var workers sync.WaitGroup
	for range min(goroutines, n) {
		workers.Go(func() {
			for i := range next {
				do(i)
			}
		})
	}
	return &workers
}

func (r *Runner) count(answered, asked int) {
	if r.Progress == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answered += answered
	r.asked += asked
	r.Progress(r.answered, r.asked)
}

func (r *Runner) answer(parent context.Context, q probe.Question) probe.Answer {
	timeout := r.Timeout
	if r.RemoteTimeout > 0 && usesNetwork(q.Op) {
		timeout = r.RemoteTimeout
	}
	if timeout <= 0 {
		timeout = 2 * time.Minute
	}
	ctx, cancel := context.WithTimeout(parent, timeout)
	defer cancel()

	start := time.Now()
	var a probe.Answer
	var err error
	failed := probe.Refused
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case q.Op == probe.Version && r.GitVersion != nil:
		a = *r.GitVersion
	case merges.Answers(q.Op):
		a, err = merges.Answer(ctx, q)
	case q.Op.Git():
		a, err = repository.Answer(ctx, q)
	default:
		a.Stdout, err = files.Answer(ctx, q)
		failed = probe.Unreadable
	}
	a.State, a.Start, a.Duration = probe.Answered, start, time.Since(start)
	if err == nil && len(a.Stdout) > probe.MaxAnswer {
		err = limit.ErrTooLarge
	}
	var over limit.Error
	switch {
	case err == nil:
		return a
	case errors.As(err, &over):
		failed, a.Stdout = probe.OverLimit, ""
	case parent.Err() != nil:
		failed, err = probe.Cancelled, errors.New("the reading was interrupted")
	case ctx.Err() != nil:
		failed, err = probe.TimedOut, fmt.Errorf("timed out after %s", timeout)
	}
	a.State, a.Stderr = failed, a.Stderr+secret.Redact(err.Error())
	return a
}
