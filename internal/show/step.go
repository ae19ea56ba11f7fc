package show

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/transcripts"
)

// A step is a probe, decoded for a person.
type step struct {
	Seq, Parent int
	Op          probe.Op
	Site        string
	// Command is what ran, and Brief the part of it that tells one probe from another.
	Command, Brief, Dir string
	// Result is git's exit code, or the probe's state.
	Result string
	// Failed is also set for a warning, and not for a silent exit 1, which is git's "no".
	Process, Failed       bool
	Duration              time.Duration
	Input, Answer, Errors []string
}

// newStep decodes at most room bytes of each of the probe's streams.
func newStep(p transcripts.Probe, room int) step {
	q, a := p.Question, p.Answer
	s := step{
		Seq: a.Seq, Parent: q.Parent, Op: q.Op, Site: q.Site, Duration: a.Duration,
		Process: len(a.Argv) > 0, Failed: failed(a), Result: cmp.Or(string(a.State), "not asked"),
		Input: excerpt(q.Input, room, records), Errors: excerpt(a.Stderr, room, records),
	}
	// Some answers are shown beside the names in the input, which take more room than they do.
	p.Question.Input = q.Input[:min(len(q.Input), 16*room)]
	s.Answer = excerpt(a.Stdout, room, func(raw string) []string { return answerLines(p, raw) })
	if !s.Process {
		operands := slices.DeleteFunc(append([]string{string(q.Op), q.Path}, q.Args.Items()...), func(s string) bool { return s == "" })
		s.Command = words.Command(operands...)
		if s.Brief = q.Path; q.Path == "" && len(s.Input) > 0 {
			s.Brief = words.Some(s.Input)
		}
		s.Brief = words.Line(s.Brief)
		return s
	}
	if a.State == probe.Answered {
		s.Result = "exit " + strconv.Itoa(a.Exit)
	}
	s.Command, s.Dir = words.Command(a.Argv...), q.Path
	subcommand := 1 + max(0, slices.IndexFunc(a.Argv[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") }))
	s.Brief = words.Line("git " + strings.Join(a.Argv[subcommand:], " "))
	return s
}

func failed(a probe.Answer) bool {
	return a.State != probe.Answered || a.Stderr != "" || a.Exit != 0 && a.Exit != 1
}

// A tally counts the probes of one site, or of a whole run.
type tally struct {
	Site                      string
	Probes, Processes, Failed int
	// Spent adds up the probes' durations, which overlap.
	Spent time.Duration
}

func (t *tally) add(a probe.Answer) {
	t.Probes++
	t.Processes += min(1, len(a.Argv))
	t.Spent += a.Duration
	if failed(a) {
		t.Failed++
	}
}

func (t tally) String() string {
	return words.Count(t.Probes, "probe") + ", " + words.Count(t.Processes, "git process")
}

// tallies returns the run's total and each site's, those with the most processes first.
func tallies(t *transcripts.Transcript) (total tally, sites []tally) {
	index := map[string]int{}
	for _, p := range t.Probes {
		i, seen := index[p.Question.Site]
		if !seen {
			i, index[p.Question.Site] = len(sites), len(sites)
			sites = append(sites, tally{Site: p.Question.Site})
		}
		sites[i].add(p.Answer)
		total.add(p.Answer)
	}
	slices.SortFunc(sites, func(a, b tally) int { return cmp.Or(b.Processes-a.Processes, cmp.Compare(a.Site, b.Site)) })
	return total, sites
}

// wallTime runs from the start of the run to the end of its last probe.
func wallTime(t *transcripts.Transcript) time.Duration {
	var last time.Duration
	for _, p := range t.Probes {
		last = max(last, p.Answer.Start.Add(p.Answer.Duration).Sub(t.Run.Time))
	}
	return last
}

func seqs(probes []int) string {
	var parts []string
	for _, seq := range probes {
		parts = append(parts, "#"+strconv.Itoa(seq))
	}
	return strings.Join(parts, " ")
}
