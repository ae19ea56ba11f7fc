package reporttext

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

// NextSteps are the save and clean commands to suggest below a report. A command is empty if it would have
// nothing to do.
type NextSteps struct{ Save, Clean string }

// NextSteps returns the commands to suggest. They are only suggestions: each command reads the repository
// again and makes its own plan.
func (v View) NextSteps() NextSteps {
	var next NextSteps
	// Both commands would act on the whole repository, but this report covers a single worktree.
	if v.Command == report.WorktreeCommand {
		return next
	}
	if len(v.ToSave) > 0 {
		next.Save = words.Command("converge-gate", "save", "-C", v.Repository.Path)
	}
	if slices.ContainsFunc(v.Sites, mayBeFinished) {
		next.Clean = words.Command("converge-gate", "clean", "-C", v.Repository.Path)
	}
	return next
}

func mayBeFinished(s report.Site) bool {
	linked := s.Kind == report.WorktreeSite || s.Kind == report.RegistrationSite
	return linked && s.Outcome.ExitCode() == 0
}
