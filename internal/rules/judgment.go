package rules

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/verdict"
)

// A judgment is a verdict with the findings behind its reasons, in the same order.
type judgment struct {
	verdict  verdict.Verdict
	findings []finding.Finding
}

// judgmentOf leaves the decision to package verdict, where any reason outweighs the proof.
func judgmentOf(site string, proof verdict.Proof, findings []finding.Finding) judgment {
	v := verdict.Of(site, proof, finding.Reasons(findings)...)
	if len(findings) == 0 {
		// A site with no proof either stands for a reason that no rule gave.
		for _, reason := range v.Reasons() {
			findings = append(findings, finding.Finding{Reason: reason})
		}
	}
	return judgment{v, findings}
}

// with joins a site's judgment with those of what it holds.
func (j judgment) with(held []judgment) judgment {
	findings := slices.Clone(j.findings)
	var verdicts []verdict.Verdict
	for _, other := range held {
		verdicts = append(verdicts, other.verdict)
		findings = append(findings, other.findings...)
	}
	return judgment{verdict.Fold(j.verdict, verdicts...), findings}
}

// judgment covers a site with its submodules, and without the sites nested in it.
func (s *survey) judgment(site *forest.Site, more ...finding.Finding) judgment {
	var findings []finding.Finding
	for _, l := range s.ledgers(site) {
		if l != nil {
			findings = append(findings, l.Reasons...)
		}
	}
	findings = append(findings, more...)
	elsewhere, unclaimed := s.witnesses(site)
	proof := verdict.HoldsNothing(site.NoBytes, elsewhere, unclaimed, s.files[site].NothingStaged)
	if site.Tree {
		proof = verdict.EverythingAsked(s.files[site].Clean, elsewhere, unclaimed)
	}
	return judgmentOf(site.Found.Site, proof, findings).with(s.submoduleJudgments(site))
}

func (s *survey) submoduleJudgments(site *forest.Site) []judgment {
	var all []judgment
	for _, sub := range s.submodules[site] {
		if sub.forest == nil {
			all = append(all, judgmentOf(site.Found.Site, verdict.Proof{}, sub.unopened))
			continue
		}
		for _, inner := range sub.forest.Sites {
			all = append(all, sub.judgment(inner))
		}
	}
	return all
}

// addSubmoduleProofs adds to a site's proof what the proofs of its submodules rest on and set aside.
func (s *survey) addSubmoduleProofs(site *forest.Site, proved *verdict.Statement) {
	for _, sub := range s.submodules[site] {
		where := "in submodule " + sub.forest.Label + ", "
		for _, inner := range sub.forest.Sites {
			proof, _ := sub.judgment(inner).verdict.Proof()
			more := proof.Statement()
			proved.Probes = append(proved.Probes, more.Probes...)
			for _, what := range more.RestsOn {
				proved.RestsOn = append(proved.RestsOn, where+what)
			}
			for _, what := range more.SetAside {
				proved.SetAside = append(proved.SetAside, where+what)
			}
			sub.addSubmoduleProofs(inner, proved)
		}
	}
	slices.Sort(proved.Probes)
	proved.Probes = slices.Compact(proved.Probes)
}
