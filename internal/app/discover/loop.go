package discover

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/rules"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
)

// asked tells the two readings of one repository apart.
type asked struct {
	dir  string
	wipe bool
}

type answered struct {
	question reading.Question
	report   *report.Report
}

// A loop makes the readings that a search asks for, and keeps their reports.
type loop struct {
	mu          sync.Mutex
	answered    map[asked]answered
	done, total int
	// usage is an error that is the caller's, and no repository's.
	usage error
}

func (l *loop) read(ctx context.Context, o reading.Options, questions []probe.Question) []probe.Answer {
	jobs := cmp.Or(o.Jobs, runtime.GOMAXPROCS(0)+1)
	progress := o.Progress
	o.Top, o.Progress, o.Jobs = true, nil, max(1, jobs/len(questions))
	l.total += len(questions)

	answers := make([]probe.Answer, len(questions))
	var group errgroup.Group
	group.SetLimit(jobs)
	for i, q := range questions {
		group.Go(func() error {
			start := time.Now()
			answers[i] = l.answer(ctx, o, q)
			answers[i].Start, answers[i].Duration = start, time.Since(start)
			l.count(progress)
			return nil
		})
	}
	_ = group.Wait() // a failure is an answer
	return answers
}

func (l *loop) answer(ctx context.Context, o reading.Options, q probe.Question) probe.Answer {
	if ctx.Err() != nil {
		return probe.Answer{State: probe.Cancelled, Stderr: "it was not read, since the run was interrupted"}
	}
	args := q.Args.Items()
	question := reading.Question{Command: report.Command(args[0]), Paths: probe.List(q.Input).Items()}
	if len(args) > 1 {
		question.Purpose.Wipe = args[1]
	}
	o.Dir = q.Path
	result, err := reading.Run(ctx, o, question)

	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil {
		if o.Config != "" {
			l.usage = err
		}
		return probe.Answer{State: probe.Refused, Stderr: err.Error()}
	}
	l.answered[asked{dir: q.Path, wipe: question.Purpose.Wipe != ""}] = answered{question, &result.Report}
	return probe.Answer{State: probe.Answered, Stdout: rules.Brief(result.Report)}
}

func (l *loop) count(progress func(done, total int)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.done++
	if progress != nil {
		progress(l.done, l.total)
	}
}
