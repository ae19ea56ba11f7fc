package survey

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/proof"
	"github.com/converge-gate/converge-gate/verdict"
)

// A Judgment is a verdict with the findings behind its reasons, in the same order.
type Judgment struct {
	Verdict  proof.Verdict
	Findings []finding.Finding
}

// Unproved returns the judgment of a site that has no proof, such as one that could not be read.
func Unproved(site string, findings []finding.Finding) Judgment {
	return judgmentOf(site, proof.Proof{}, findings)
}

// judgmentOf leaves the decision to package proof, where any reason outweighs the proof.
func judgmentOf(site string, shown proof.Proof, findings []finding.Finding) Judgment {
	v := proof.Of(site, shown, finding.Reasons(findings)...)
	if len(findings) == 0 {
		// If there is neither a finding nor a proof, package proof gives a reason of its own.
		for _, reason := range v.Reasons() {
			findings = append(findings, finding.Finding{Reason: reason})
		}
	}
	return Judgment{v, findings}
}

// With joins a site's judgment with those of the sites or submodules inside it.
// If any of them is at risk, so is the result.
func (j Judgment) With(inner []Judgment) Judgment {
	findings := slices.Clone(j.Findings)
	var verdicts []proof.Verdict
	for _, other := range inner {
		verdicts = append(verdicts, other.Verdict)
		findings = append(findings, other.Findings...)
	}
	return Judgment{proof.Fold(j.Verdict, verdicts...), findings}
}

// Judge returns the judgment of one site, counting any more findings that the caller has.
// It covers the site's submodules, but not the worktrees that are nested in the site.
func (s *Result) Judge(site *forest.Site, more ...finding.Finding) Judgment {
	findings := append(s.Findings(site), more...)
	elsewhere, unclaimed := s.witnesses(site)
	shown := proof.HoldsNothing(site.NoFiles, elsewhere, unclaimed, s.Files[site].NothingStaged)
	if site.Tree {
		shown = proof.EverythingAsked(s.Files[site].Clean, elsewhere, unclaimed)
	}
	return judgmentOf(site.Found.Site, shown, findings).With(s.submoduleJudgments(site))
}

func (s *Result) submoduleJudgments(site *forest.Site) []Judgment {
	var all []Judgment
	for _, sub := range s.Submodules[site] {
		if sub.Forest == nil {
			all = append(all, Unproved(site.Found.Site, sub.Unopened))
			continue
		}
		for _, inner := range sub.Forest.Sites {
			all = append(all, sub.Judge(inner))
		}
	}
	return all
}

// AddSubmoduleProofs extends the statement of a site's proof with those of its submodules: the
// probes that they cite, what they rely on, and what they set aside. The site must have a proof.
func (s *Result) AddSubmoduleProofs(site *forest.Site, proved *verdict.Statement) {
	for _, sub := range s.Submodules[site] {
		where := "in submodule " + sub.Forest.Label + ", "
		for _, inner := range sub.Forest.Sites {
			shown, _ := sub.Judge(inner).Verdict.Proof()
			more := shown.Statement()
			proved.Probes = append(proved.Probes, more.Probes...)
			for _, what := range more.RestsOn {
				proved.RestsOn = append(proved.RestsOn, where+what)
			}
			for _, what := range more.SetAside {
				proved.SetAside = append(proved.SetAside, where+what)
			}
			sub.AddSubmoduleProofs(inner, proved)
		}
	}
	slices.Sort(proved.Probes)
	proved.Probes = slices.Compact(proved.Probes)
}
