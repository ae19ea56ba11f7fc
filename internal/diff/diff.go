// Package diff says what changed between two readings. It leaves out what
// changes by itself: times, process ids, sizes and the numbers of probes cited.
package diff

import (
	"maps"
	"slices"

	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

// A Change is one thing that came, went or changed.
type Change struct {
	// Subject is outcome, site, reason, holding or probes.
	Subject string `json:"subject"`
	Name    string `json:"name"`
	// Change is came, went or changed.
	Change string `json:"change"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// A Side identifies one of the two runs.
type Side struct {
	Command      report.Command   `json:"command"`
	Outcome      report.Outcome   `json:"outcome"`
	Head         string           `json:"head"`
	GitVersion   string           `json:"gitVersion"`
	GateVersion  string           `json:"gateVersion"`
	Mode         transcripts.Mode `json:"mode"`
	Probes       int              `json:"probes"`
	GitProcesses int              `json:"gitProcesses"`
}

// A Result sets two runs side by side. They are the same if it has no changes.
type Result struct {
	Before  Side     `json:"before"`
	After   Side     `json:"after"`
	Changes []Change `json:"changes"`
}

// Transcripts compares two runs.
func Transcripts(before, after *transcripts.Transcript) Result {
	changes := append(Reports(before.Report(), after.Report()), compare("probes", probeCounts(before), probeCounts(after))...)
	return Result{side(before), side(after), changes}
}

// Reports compares the outcomes, sites, reasons and holdings of two reports.
func Reports(before, after report.Report) []Change {
	changes := []Change{}
	for _, part := range []struct {
		subject string
		list    func(report.Report) states
	}{{"outcome", outcome}, {"site", sites}, {"reason", reasons}, {"holding", holdings}} {
		changes = append(changes, compare(part.subject, part.list(before), part.list(after))...)
	}
	return changes
}

func side(t *transcripts.Transcript) Side {
	s := Side{t.Run.Command, t.Report().Outcome, t.Run.Checkout.Head, t.Run.Git.Version, t.Run.Gate.Version, t.Run.Mode, len(t.Probes), 0}
	for _, p := range t.Probes {
		s.GitProcesses += min(1, len(p.Answer.Argv))
	}
	return s
}

func compare(subject string, before, after states) []Change {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	var changes []Change
	for _, name := range slices.Compact(names) {
		c := Change{subject, name, "changed", before.of(name), after.of(name)}
		switch {
		case before[name] == nil:
			c.Change = "came"
		case after[name] == nil:
			c.Change = "went"
		case c.Before == c.After:
			continue
		}
		changes = append(changes, c)
	}
	return changes
}
