package hook

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/view/jobsummary"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

const advice = `Before you stop, save your work as described above.
Add no file that you did not make, and none of which it says that no remedy commits it.
If you were told not to commit or push, or the work is not yours, leave it and say so in your answer.
Do not delete or discard anything to pass this check. Once you have answered, you may stop.`

// reasonToBlock is what the agent reads. It offers no waiver, since those are the person's to give.
func reasonToBlock(r report.Report, hasBaseline bool) (string, error) {
	v := jobsummary.WithoutFlags(reporttext.NewView(r))
	// Beside the person's older edits, only the agent knows which changes are its own.
	var toSave []report.Holding
	for _, h := range v.ToSave {
		if !hasWaivedFiles(v, h) {
			toSave = append(toSave, h)
			continue
		}
		note := reporttext.Title(h) + " has other uncommitted files, which are not yours to save: commit only your own, by name, and push"
		if h.LeftOut != "" {
			note += "; " + h.LeftOut
		}
		v.Notes = append(v.Notes, note)
	}
	v.ToSave, v.Waived = toSave, nil
	if hasBaseline {
		v.Notes = append(v.Notes, "this is what is new since the session began, and it will not block you again unless it changes")
	}
	page := reporttext.Page{WholeLists: true}
	page.Report(v)
	var text strings.Builder
	err := page.Print(&text)
	return "converge-gate: " + text.String(), err
}

func hasWaivedFiles(v reporttext.View, h report.Holding) bool {
	return h.Kind == report.WorktreeHolding && slices.ContainsFunc(v.Waived, func(r verdict.Reason) bool {
		return r.Code == verdict.Uncommitted && r.Site == h.Site && r.Submodule == h.Submodule
	})
}
