package transcriptpage

import (
	"cmp"
	"slices"
	"time"

	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/transcripts"
)

// failed is also true of a warning, and not of the exit code by which git says "no".
func failed(p transcripts.Probe) bool {
	a := p.Answer
	saysNo := a.Exit == 1 || a.Exit == 128 && p.Question.Op == probe.Earlier
	return a.State != probe.Answered || a.Stderr != "" || a.Exit != 0 && !saysNo
}

// A tally counts the probes of one site, or of a whole run.
type tally struct {
	Site                      string
	Probes, Processes, Failed int
	// Spent adds up the probes' durations, which overlap.
	Spent time.Duration
}

func (t *tally) add(p transcripts.Probe) {
	a := p.Answer
	t.Probes++
	t.Processes += a.Processes()
	t.Spent += a.Duration
	if failed(p) {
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
			i = len(sites)
			index[p.Question.Site] = i
			sites = append(sites, tally{Site: p.Question.Site})
		}
		sites[i].add(p)
		total.add(p)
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
