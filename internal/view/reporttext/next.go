package reporttext

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

// NextSteps are the gate's own commands that act on what a report shows. One that has nothing to do is empty.
type NextSteps struct{ Save, Clean string }

// NextSteps only names the commands. Each reads again, and decides for itself what it does.
func (v View) NextSteps() NextSteps {
	var next NextSteps
	// Both act on the whole repository, while an agent answers for its one working tree.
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
