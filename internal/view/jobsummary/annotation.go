package jobsummary

import (
	"cmp"
	"slices"

	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/verdict"
)

// The runner cuts an annotation at 4,096 characters. A quarter is left for escapes, which lengthen a hostile name.
const longestAnnotation = 3072

// Annotation words a finding, with what the workflow can do about it. It gives
// a waiver only whole: part of one would leave the job failing.
func Annotation(r verdict.Reason) string {
	waivers := r.ToWaive
	r.ToWaive = nil
	text := reporttext.NewFinding(r).Plain()
	if r.Waived {
		return text
	}
	if advice := cure(r); advice != "" {
		text += "\n" + advice
	}
	if input := allowInput(waivers); len(waivers) > 0 && len(text)+len(input) <= longestAnnotation {
		text += "\nIf it is expected, set " + input
	}
	return text
}

// ByImportance puts failures to look first, since they can hide anything, and
// then losses from the least recoverable on.
func ByImportance(reasons []verdict.Reason) []verdict.Reason {
	order := []verdict.Code{verdict.Uncommitted, verdict.Unpushed, verdict.Stash, verdict.Ignored, verdict.Squashed}
	rank := func(r verdict.Reason) int {
		if !r.Code.Waivable() {
			return -2
		}
		return slices.Index(order, r.Code)
	}
	return slices.SortedStableFunc(slices.Values(reasons), func(a, b verdict.Reason) int { return cmp.Compare(rank(a), rank(b)) })
}
