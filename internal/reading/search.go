package reading

import (
	"context"

	"github.com/converge-gate/converge-gate/internal/rules"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
)

// A Loop answers the reading questions of a search, each by a reading with the given options.
type Loop func(ctx context.Context, o Options, questions []probe.Question) []probe.Answer

// Search puts a command to every repository under o.Dir, through the loop. An error always means bad usage.
func Search(ctx context.Context, o Options, each report.Command, loop Loop) (Result, error) {
	inner := o
	o.Progress = nil // the loop counts repositories
	runner := newRunner(o)
	asker := probe.AskerFunc(func(ctx context.Context, questions []probe.Question) []probe.Answer {
		// The readings come after the walk, so no batch has both.
		if questions[0].Op == probe.Reading {
			return loop(ctx, inner, questions)
		}
		return runner.Ask(ctx, questions)
	})
	return run(ctx, o, Question{Command: report.SearchCommand, Purpose: rules.Purpose{Each: each}}, asker, func(c rules.Checkout) {
		// Each reading avoids its own checkout only, and would write into another.
		// If there is no place outside them all, the search itself stops.
		switch {
		case o.TranscriptTo != nil:
			inner.TranscriptTo, inner.TranscriptDir, inner.NoTranscript = nil, "", true
		case !o.NoTranscript:
			inner.TranscriptDir, _ = TranscriptDir(o, c.Directories)
		}
	})
}
