package hook

import (
	"strings"

	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// advice ends every answer that blocks.
const advice = `If you were told not to push, or the work is not yours, leave it and say so in your answer.
If save holds something back, leave that where it is and say so. Do not push it in another way.
Do not delete or discard anything to pass this check. Once you have answered, you may stop.`

// reasonToBlock is what the agent reads about one worktree: the findings, and the one command that
// saves the work. It offers no waiver, since those are the person's to give.
func reasonToBlock(r report.Report, hasBaseline bool) string {
	v, worktree := reporttext.NewView(r), words.Name(where(r))
	var lines []string
	if len(v.AtRisk) > 0 {
		what := "work that exists nowhere else:"
		if hasBaseline {
			what = "work that is new since this session began, and exists nowhere else:"
		}
		lines = append(lines, "converge-gate: The worktree "+worktree+" has "+what)
	}
	for _, reason := range v.AtRisk {
		lines = append(lines, "- "+describe(reason))
	}
	if len(v.Unproved) > 0 || len(v.AtRisk) == 0 {
		lines = append(lines, "converge-gate could not tell whether all work in "+worktree+" is saved:")
	}
	for _, reason := range v.Unproved {
		lines = append(lines, "- "+describe(reason))
		if reason.Hint != "" {
			lines = append(lines, "  Hint: "+words.Line(reason.Hint))
		}
	}
	for _, h := range v.HeldBack {
		lines = append(lines, "No command is offered for "+words.Line(reporttext.Title(h)+": "+h.Message)+".")
	}
	// The remedies have the hook's own flags and the session's baseline, so save leaves the person's older work alone.
	if commands := reporttext.JoinRemedies(v.ToSave); len(commands) > 0 {
		lines = append(lines, "Before you stop, save the work with this command:", "", commands[0].ForWorktree(where(r)), "")
	}
	return strings.Join(lines, "\n")
}

func describe(r verdict.Reason) string {
	if r.Submodule != "" {
		return words.Line("in " + r.Submodule + ", " + r.Message)
	}
	return words.Line(r.Message)
}
