package probe

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"sync"
	"time"
)

// A Runner answers questions from git and the file system. The zero Runner is
// ready to use. It must not be copied after its first use.
//
// Git runs a filter unless the question names it in Filters, so ask [Config]
// before a question that reads working files.
type Runner struct {
	// Jobs is how many probes run at once. Zero means one more than the CPUs.
	Jobs int
	// Timeout bounds each probe. Zero means two minutes.
	Timeout time.Duration
	// Progress, if set, is called as each probe finishes, by one goroutine at a time.
	Progress func(answered, asked int)

	once   sync.Once
	git    string
	gitErr error
	env    []string

	mu              sync.Mutex
	answered, asked int
}

// Ask implements [Asker]. It returns when no process that it started is left.
func (r *Runner) Ask(ctx context.Context, questions []Question) []Answer {
	r.once.Do(func() {
		r.git, r.gitErr = exec.LookPath("git")
		r.env = environment()
	})
	r.count(0, len(questions))
	answers := make([]Answer, len(questions))
	next := make(chan int, len(questions))
	for i := range questions {
		next <- i
	}
	close(next)
	jobs := r.Jobs
	if jobs <= 0 {
		jobs = runtime.GOMAXPROCS(0) + 1
	}
	var workers sync.WaitGroup
	for range min(jobs, len(questions)) {
		workers.Go(func() {
			for i := range next {
				answers[i] = r.answer(ctx, questions[i])
				r.count(1, 0)
			}
		})
	}
	workers.Wait()
	return answers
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

func (r *Runner) answer(parent context.Context, q Question) Answer {
	timeout := r.Timeout
	if timeout <= 0 {
		timeout = 2 * time.Minute
	}
	ctx, cancel := context.WithTimeout(parent, timeout)
	defer cancel()

	start := time.Now()
	var a Answer
	var err error
	failed := Unreadable
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case q.Op.Git():
		a, err = r.runGit(ctx, q)
		failed = Refused
	default:
		a.Stdout, err = look(ctx, q)
	}
	a.State, a.Start, a.Duration = Answered, start, time.Since(start)
	if err == nil && len(a.Stdout) > MaxAnswer {
		err = errTooLarge
	}
	var over limitError
	switch {
	case err == nil:
		return a
	case errors.As(err, &over):
		failed, a.Stdout = OverLimit, ""
	case parent.Err() != nil:
		failed, err = Cancelled, errors.New("the reading was interrupted")
	case ctx.Err() != nil:
		failed, err = TimedOut, fmt.Errorf("timed out after %s", timeout)
	}
	a.State, a.Stderr = failed, a.Stderr+redact(err.Error())
	return a
}

type limitError string

func (e limitError) Error() string { return string(e) }

const errTooLarge = limitError("the answer is over the limit of 256 MiB")
