package reporttext

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

// suggestClean adds the clean command, if a worktree may be finished. It is only a suggestion: clean
// reads the repository again and makes its own plan.
func (p *Page) suggestClean(v View) {
	// Clean acts on the whole repository, so it is not for a report that covers a single worktree.
	if v.Command == report.WorktreeCommand || !slices.ContainsFunc(v.Sites, mayBeFinished) {
		return
	}
	p.Heading("To remove the worktrees and branches that are finished, run")
	p.Spans(Span{"  # It shows its plan and asks first.", Faint})
	p.Line("  " + words.Command("converge-gate", "clean", "-C", v.Repository.Path))
}

func mayBeFinished(s report.Site) bool {
	linked := s.Kind == report.WorktreeSite || s.Kind == report.RegistrationSite
	return linked && s.Outcome.ExitCode() == 0
}

// suggestSave adds the save command, and the holdings for which there is none.
func (p *Page) suggestSave(v View) {
	commands := v.SaveCommands()
	if len(commands) > 0 {
		p.Heading("To save the work, run")
		p.Spans(Span{"  # It shows what it would push, and asks first unless you add --yes.", Faint})
	}
	for _, command := range commands {
		p.Line("  " + command)
	}
	if len(v.HeldBack) > 0 {
		p.Heading("No command is offered for")
	}
	for _, h := range v.HeldBack {
		p.Wrap(Span{Text: "  " + Title(h) + ": "}, "    ", h.Message)
	}
}
