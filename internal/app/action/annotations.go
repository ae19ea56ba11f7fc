package action

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/view/jobsummary"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

// The runner keeps ten annotations of each level a step, and drops the rest unseen.
const mostAnnotations = 10

// annotations gives errors for what blocks, warnings for what would under another
// fail-on or could not be told besides, and notices for what is waived.
func (s *step) annotations() []Annotation {
	v := s.view
	byLevel := map[Level][]Annotation{}
	add := func(level Level, title, message string) {
		byLevel[level] = append(byLevel[level], Annotation{level, title, message})
	}
	for _, warning := range s.warnings {
		add(Warning, "converge-gate", warning)
	}
	lead := Warning
	if s.blocks() {
		lead = Error
	}
	doubt := Warning
	if v.Outcome == report.Unknown {
		doubt = lead
		if len(v.Unproved) == 0 {
			add(lead, "Could not tell", words.Line(strings.Join(append([]string{v.Headline}, v.Notes...), "; ")))
		}
	}
	for _, r := range jobsummary.ByImportance(v.AtRisk) {
		add(lead, "At risk: "+string(r.Code), jobsummary.Annotation(r))
	}
	for _, r := range jobsummary.ByImportance(v.Unproved) {
		add(doubt, "Could not tell: "+string(r.Code), jobsummary.Annotation(r))
	}
	for _, r := range jobsummary.ByImportance(v.Waived) {
		add(Notice, "Waived: "+string(r.Code), jobsummary.Annotation(r))
	}
	return slices.Concat(withinLimit(byLevel[Error]), withinLimit(byLevel[Warning]), withinLimit(byLevel[Notice]))
}

// withinLimit spends the last annotation of a level on counting the rest.
func withinLimit(all []Annotation) []Annotation {
	if len(all) <= mostAnnotations {
		return all
	}
	const shown = mostAnnotations - 1
	rest := words.Count(len(all)-shown, "more finding")
	return append(all[:shown:shown], Annotation{all[0].Level, rest, rest + ": see the step summary, or report.json for all of them"})
}
