package cases

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/probe"
)

// A fault is one way in which a probe goes wrong.
type fault struct {
	name  string
	spoil func(probe.Question, probe.Answer) probe.Answer
}

// failures say that they are failures.
var failures = []fault{
	{"refusal", func(q probe.Question, a probe.Answer) probe.Answer {
		if !q.Op.Git() {
			return probe.Answer{State: probe.Unreadable, Stderr: "permission denied"}
		}
		return probe.Answer{State: probe.Answered, Argv: a.Argv, Exit: 128, Stderr: "fatal: injected\n"}
	}},
	{"kill", func(_ probe.Question, a probe.Answer) probe.Answer {
		return probe.Answer{State: probe.Refused, Argv: a.Argv, Exit: -1, Stdout: cut(a.Stdout), Stderr: "signal: killed"}
	}},
	{"timeout", func(_ probe.Question, a probe.Answer) probe.Answer {
		return probe.Answer{State: probe.TimedOut, Argv: a.Argv, Exit: -1, Stderr: "timed out"}
	}},
	{"zero answer", func(probe.Question, probe.Answer) probe.Answer { return probe.Answer{} }},
}

// lies look like answers, so each parser has to catch them itself.
var lies = []fault{
	{"cut-off output", func(_ probe.Question, a probe.Answer) probe.Answer {
		a.Stdout = cut(a.Stdout)
		return a
	}},
	{"empty answer", func(_ probe.Question, a probe.Answer) probe.Answer {
		return probe.Answer{State: probe.Answered, Argv: a.Argv}
	}},
}

// A Depth says how much of the work a sweep does.
type Depth int

// The depths. Replaying a transcript costs several times the reading itself.
const (
	// Quick gives each probe both lies and one of the failures, in rotation.
	Quick Depth = iota
	// EveryFault gives each probe all six faults.
	EveryFault
	// EveryReplay also replays each faulted run, and not one in 25.
	EveryReplay
)

func (d Depth) faults(turn int) []fault {
	if d == Quick {
		return append([]fault{failures[turn%len(failures)]}, lies...)
	}
	return slices.Concat(failures, lies)
}

func (d Depth) replays(run int) bool { return d == EveryReplay || run%25 == 1 }

// cut ends output near its middle, inside a record.
func cut(output string) string {
	return strings.TrimRight(output[:len(output)/2], "\x00\n")
}
