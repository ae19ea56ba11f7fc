// Package diff says what changed between two readings. It leaves out what
// changes by itself: times, process ids, sizes and the numbers of probes cited.
//
//  1. Each reading, as its replay gives it or else as it was recorded, is reduced to states: a name,
//     a line that describes it, and for a finding all its items (states.go).
//  2. A name that only one reading has came or went. One whose lines differ changed.
//  3. The changes are printed under a table of the two runs (text.go), or as JSON.
package diff

import (
	"maps"
	"slices"

	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/view/transcriptpage"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

// A Change is one thing that came, went or changed.
type Change struct {
	// Subject is status, outcome, site, reason, holding or probes.
	Subject string `json:"subject"`
	Name    string `json:"name"`
	// Change is came, went or changed.
	Change string `json:"change"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// A Side identifies one of the two runs.
type Side struct {
	// Status is that of the replay.
	Status       reading.Status   `json:"status"`
	Command      report.Command   `json:"command"`
	Outcome      report.Outcome   `json:"outcome"`
	Head         string           `json:"head"`
	GitVersion   string           `json:"gitVersion"`
	GateVersion  string           `json:"gateVersion"`
	Mode         transcripts.Mode `json:"mode"`
	Probes       int              `json:"probes"`
	GitProcesses int              `json:"gitProcesses"`

	trust transcriptpage.Trust
}

// A Result sets two runs side by side. They are the same if it has no changes.
type Result struct {
	Before  Side     `json:"before"`
	After   Side     `json:"after"`
	Changes []Change `json:"changes"`
	// Notes say what the comparison could not see.
	Notes []string `json:"notes,omitempty"`
}

// Runs compares two transcripts that were verified. Unless both were replayed, it sees only the files that their reports list.
func Runs(before, after reading.Audit) Result {
	r := Result{Before: side(before), After: side(after), Changes: []Change{}}
	was, now := before.Result(), after.Result()
	if before.Replayed == nil || after.Replayed == nil {
		// A whole list would differ from the same list cut short.
		was.Findings = nil
		now.Findings = nil
		r.Notes = []string{"The recorded reports were compared. Their lists of files may be cut short, so a change to a file that they do not list can be missed."}
	}
	if !isSound(before) || !isSound(after) {
		r.Changes = append(r.Changes, compare("status", status(before), status(after))...)
	}
	// Rules 1 list "plan.md" where later rules list "plan.md (new)".
	namesOnly := (before.Rules == 1) != (after.Rules == 1)
	r.Changes = append(r.Changes, results(was, now, namesOnly)...)
	r.Changes = append(r.Changes, compare("probes", probeCounts(before.Transcript), probeCounts(after.Transcript))...)
	return r
}

// isSound reports whether verifying found no fault. That an earlier release wrote a transcript is no fault, and no change.
func isSound(a reading.Audit) bool {
	return a.Status == reading.Reproduced || a.Status == reading.OtherRules && a.OfEarlierRules()
}

// Reports compares the outcomes, sites, reasons and holdings of two reports. Of a reason it sees only the items that a report lists.
func Reports(before, after report.Report) []Change {
	return results(reading.Result{Report: before}, reading.Result{Report: after}, false)
}

// results compares two readings. With namesOnly it compares which files a finding lists, and not how each one changed.
func results(before, after reading.Result, namesOnly bool) []Change {
	return slices.Concat(
		compare("outcome", outcome(before.Report), outcome(after.Report)),
		compare("site", sites(before.Report), sites(after.Report)),
		compare("reason", reasons(before, namesOnly), reasons(after, namesOnly)),
		compare("holding", holdings(before.Report), holdings(after.Report)),
	)
}

func side(a reading.Audit) Side {
	t := a.Transcript
	s := Side{
		Status: a.Status, Command: t.Run.Command, Outcome: a.Result().Report.Outcome, Head: t.Run.Checkout.Head,
		GitVersion: t.Run.Git.Version, GateVersion: t.Run.Gate.Version, Mode: t.Run.Mode, Probes: len(t.Probes), trust: transcriptpage.NewTrust(a),
	}
	for _, p := range t.Probes {
		s.GitProcesses += p.Answer.Processes()
	}
	return s
}

func compare(subject string, before, after states) []Change {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	var changes []Change
	for _, name := range slices.Compact(names) {
		was, now := before[name], after[name]
		c := Change{Subject: subject, Name: name}
		switch {
		case was == nil:
			c.Change = "came"
		case now == nil:
			c.Change = "went"
		case was.equal(now):
			continue
		default:
			c.Change = "changed"
		}
		c.Before = was.describe(now)
		c.After = now.describe(was)
		changes = append(changes, c)
	}
	return changes
}
