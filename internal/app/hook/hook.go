// Package hook answers a coding agent that is about to stop: it may, or it has work to save first.
//
//  1. When a session starts, the worktree is read, and the transcript is kept as its baseline (session.go).
//  2. At a stop the worktree is read since that baseline, so that only what is new counts.
//  3. What blocks is kept too, and is not held against the agent again until it changes.
//
// With no baseline, all of the worktree's work counts at every stop.
package hook

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/rules"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// An exchange is the answer to one event, under construction.
type exchange struct {
	event Event
	// judged are the worktrees that were read so far.
	judged []string
	// reasons block the agent. Notices say the same to the person in a line, and warnings what went wrong.
	reasons, notices, warnings []string
}

// Answer records a baseline, or judges the worktrees in which the agent works.
// It returns an error only if none of them could be read.
func Answer(ctx context.Context, e Event, o gate.Options) (Response, error) {
	x := &exchange{event: e}
	step := x.stop
	if e.Starts() {
		step = x.start
	}
	dirs := e.directories(o.Dir)
	var errs []error
	for _, dir := range dirs {
		o.Dir = dir
		if err := step(ctx, reading.Options(o)); err != nil {
			errs = append(errs, err)
			x.warn(err.Error())
		}
	}
	if len(errs) == len(dirs) {
		return Response{}, errors.Join(errs...)
	}
	var r Response
	if len(x.reasons) > 0 {
		r = e.block(strings.Join(append(x.reasons, advice), "\n"))
	}
	r.Notice = strings.Join(slices.Concat(x.notices, x.warnings), "\n")
	return r, nil
}

func (x *exchange) warn(text string) {
	x.warnings = append(x.warnings, "converge-gate: "+words.Line(text))
}

// stop judges one worktree. Anything short of a pass blocks if it may, and is otherwise pointed out to the person.
func (x *exchange) stop(ctx context.Context, o reading.Options) error {
	o.Since = x.findBaseline(o)
	r, err := x.judge(ctx, o)
	if bad := new(rules.FlagError); errors.As(err, bad) && bad.Flag == "since" {
		// The baseline is damaged, is of other rules, or is that of a repository around this one.
		o.Since = ""
		r, err = x.judge(ctx, o)
	}
	if err != nil || r.Outcome == report.Converged || outsideGit(r) || slices.Contains(x.judged, where(r)) {
		return err
	}
	x.judged = append(x.judged, where(r))
	// Without a repository there is nothing that the agent could commit to.
	if !x.event.mayBlock() || r.Repository.CommonDir == "" || o.Since != "" && x.toldBefore(ctx, o, where(r)) {
		x.notices = append(x.notices, "converge-gate: "+words.Name(where(r))+": "+reporttext.NewView(r).Headline)
		return nil
	}
	x.reasons = append(x.reasons, reasonToBlock(r, o.Since != ""))
	return nil
}

// judge does without a transcript that cannot be written: that is the person's to mend, and no agent's.
func (x *exchange) judge(ctx context.Context, o reading.Options) (report.Report, error) {
	q := reading.Question{Command: report.WorktreeCommand, OwnStash: o.Since != ""}
	result, err := reading.Run(ctx, o, q)
	if err != nil || o.NoTranscript || result.Report.Digest != "" {
		return result.Report, err
	}
	dir, _ := reading.TranscriptDir(o, []string{where(result.Report)}) // the reading has just chosen it
	x.warn("no transcript could be written under " + dir + ": make that writable, or give the hook --transcript-dir")
	o.NoTranscript, o.TranscriptDir = true, ""
	result, err = reading.Run(ctx, o, q)
	return result.Report, err
}

// outsideGit tells a directory with no .git above it from one whose .git is broken.
func outsideGit(r report.Report) bool {
	return r.Repository.CommonDir == "" && slices.ContainsFunc(r.Reasons(), func(reason verdict.Reason) bool {
		return reason.Tag == verdict.NoRepository
	})
}

func where(r report.Report) string {
	if len(r.Sites) > 0 && r.Sites[0].Directory != nil {
		return *r.Sites[0].Directory
	}
	return r.Repository.Path
}
