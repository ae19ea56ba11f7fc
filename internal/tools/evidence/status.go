package main

import (
	"fmt"

	"github.com/converge-gate/converge-gate/internal/test/cases"
	"github.com/converge-gate/converge-gate/transcripts"
)

// A status is what one cell of the matrix is evidence of.
type status string

const (
	pass status = "PASS"
	fail status = "FAIL"
	// dirty is a pass by source with local changes, which is no revision.
	dirty status = "DIRTY"
	// harness is a pass on injected or faked answers.
	harness     status = "HARNESS"
	harnessFail status = "HARNESS FAIL"
	skipped     status = "SKIPPED"
	notRun      status = "NOT RUN"
)

var statuses = []status{pass, dirty, harness, fail, harnessFail, skipped, notRun}

// judge gives PASS only for real transcripts that the subject's exact revision wrote.
func judge(c cases.Case, r cases.Result, s subject) (status, string) {
	switch {
	case r.Failed && c.StandIn != "":
		return harnessFail, c.StandIn
	case r.Failed:
		return fail, ""
	case r.Skipped != "":
		return skipped, r.Skipped
	}
	seen := 0
	for _, reading := range r.Readings {
		if reading.Transcript == nil {
			continue
		}
		switch run := reading.Transcript.Run; {
		case run.Gate.Commit != s.Commit || run.Gate.Clean != s.Clean:
			return fail, fmt.Sprintf("a transcript is from the source %q (clean: %t)", run.Gate.Commit, run.Gate.Clean)
		case run.Mode != transcripts.Real:
			return harness, "a transcript has injected answers"
		}
		seen++
	}
	switch {
	case seen == 0:
		return fail, "it left no transcript"
	case c.StandIn != "":
		return harness, c.StandIn
	case !s.Clean:
		return dirty, ""
	}
	return pass, ""
}
