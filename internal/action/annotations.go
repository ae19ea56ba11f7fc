package action

import (
	"cmp"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/render"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

const (
	// The runner keeps ten annotations of each level a step, and drops the rest unseen.
	mostAnnotations = 10
	// It cuts each at 4,096 characters. A quarter is left for escapes, which lengthen a hostile name.
	longestAnnotation = 3072
)

// annotations gives errors for what blocks, warnings for what would under another
// fail-on or could not be told besides, and notices for waived holds.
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
	remedies := remediesByReason(v.ToSave)
	for _, r := range byImportance(v.AtRisk) {
		add(lead, "At risk: "+string(r.Code), describe(r, remedies[reasonKey{r.Site, r.Submodule, r.Code}]))
	}
	for _, r := range byImportance(v.Unproved) {
		add(doubt, "Could not tell: "+string(r.Code), describe(r, nil))
	}
	for _, r := range byImportance(v.Waived) {
		if r.Kind == verdict.Holds {
			add(Notice, "Waived: "+string(r.Code), describe(r, nil))
		}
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

// byImportance puts failures to look first, since they can hide anything, and
// then losses from the least recoverable on.
func byImportance(reasons []verdict.Reason) []verdict.Reason {
	order := []verdict.Code{verdict.Uncommitted, verdict.Unpushed, verdict.Stash, verdict.Ignored, verdict.Squashed}
	rank := func(r verdict.Reason) int {
		if !r.Code.Waivable() {
			return -2
		}
		return slices.Index(order, r.Code)
	}
	return slices.SortedStableFunc(slices.Values(reasons), func(a, b verdict.Reason) int { return cmp.Compare(rank(a), rank(b)) })
}

type reasonKey struct {
	site, submodule string
	code            verdict.Code
}

func remediesByReason(holdings []report.Holding) map[reasonKey][]string {
	remedies := map[reasonKey][]string{}
	for _, h := range holdings {
		key := reasonKey{h.Site, h.Submodule, h.Code}
		remedies[key] = append(remedies[key], h.Remedy)
	}
	return remedies
}

// describe gives a remedy only if it is surely this reason's, and only whole: half a command could do harm.
func describe(r verdict.Reason, remedies []string) string {
	text := words.Line(render.SiteName(r.Site)) + ": " + words.Line(r.Message)
	if r.Hint != "" && !r.Waived {
		text += "\nHint: " + words.Line(r.Hint)
	}
	switch {
	case len(remedies) == 1 && len(text)+len(remedies[0]) <= longestAnnotation:
		text += "\nTo save it, run: " + remedies[0]
	case len(remedies) > 0:
		text += "\nThe step summary has the command that saves it."
	}
	return text
}
