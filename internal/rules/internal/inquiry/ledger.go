package inquiry

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/verdict"
)

// MostItems is how many files or commits a reason names.
const MostItems = 20

// A Ledger collects what one rule learns about one site: the answers it relied
// on, and the reasons it found.
type Ledger struct {
	Site, Submodule string
	Answers         []probe.Answer
	Reasons         []finding.Finding
}

// Add records a reason, and cites the answers that led to it.
func (l *Ledger) Add(r verdict.Reason, from ...probe.Answer) {
	l.AddFinding(finding.Finding{Reason: r}, from...)
}

// AddFinding is like [Ledger.Add], for a reason that lists items or belongs to a holding.
func (l *Ledger) AddFinding(f finding.Finding, from ...probe.Answer) {
	f.Kind, f.Probes = f.Code.Kind(), Seqs(from)
	l.addLabelled(f)
}

// addLabelled adds a finding, labelled with the ledger's site and submodule.
func (l *Ledger) addLabelled(r finding.Finding) {
	r.Site = l.Site
	if r.Submodule == "" && l.Submodule != "" {
		r.Submodule = l.Submodule
		r.Message = "in submodule " + l.Submodule + ", " + r.Message
	}
	l.Reasons = append(l.Reasons, r)
}

// Adopt copies another ledger's answers and reasons into this one, as if they had been found at this site.
func (l *Ledger) Adopt(other *Ledger) {
	l.Answers = append(l.Answers, other.Answers...)
	for _, r := range other.Reasons {
		l.addLabelled(r)
	}
}

// Settled reports whether the ledger has no reason: no question failed, and nothing was found at risk.
func (l *Ledger) Settled() bool { return len(l.Reasons) == 0 }

// Unreadable records that a file or directory could not be read.
func (l *Ledger) Unreadable(cause string, from probe.Answer) {
	l.Add(verdict.Reason{
		Code: verdict.Unreadable, Summary: "unreadable",
		Message: "could not read: " + words.Line(cause),
		Hint:    "fix the permissions, or run as the user who owns it",
	}, from)
}

// Seqs returns the sorted record numbers of the answers.
func Seqs(answers []probe.Answer) []int {
	seqs := []int{}
	for _, a := range answers {
		if a.Seq > 0 {
			seqs = append(seqs, a.Seq)
		}
	}
	slices.Sort(seqs)
	return slices.Compact(seqs)
}
