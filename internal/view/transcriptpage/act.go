package transcriptpage

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/act/receipt"
	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/transcripts"
)

// An act is what clean or save made of a reading. The transcript ends before the command changes anything,
// so only the receipt beside it can say that something was removed or pushed.
type act struct {
	Command  string `json:"command"`
	Headline string `json:"headline"`
	// Receipt is nil if there is none.
	Receipt *receipt.Receipt `json:"receipt,omitempty"`
	// Account is the plan and the result, laid out as the command prints them.
	Account string `json:"-"`
	// Failed is set if the command could not make all of its plan, or could not carry all of it out.
	Failed bool `json:"-"`
	// Supersedes is set if the reading's outcome would mislead. For example, the reading says "keep" of a
	// worktree with an ignored .env, which clean removes after it has moved that file to the trash.
	Supersedes bool `json:"-"`
}

// CommandOf names the command that the person ran. The run record names the question that the command asked.
func CommandOf(run transcripts.Run) string {
	for _, command := range []string{"clean", "save"} {
		if slices.Contains(run.Options[command], "true") {
			return command
		}
	}
	if each := run.Options["each"]; len(each) > 0 {
		return string(each[0]) + " --recursive"
	}
	return string(run.Command)
}

// addAct rewords the view if the transcript is that of clean or save.
func (r *Run) addAct(a reading.Audit) {
	if a.Status != reading.Reproduced && !a.OfEarlierRules() {
		return // the warning is all that can be said of it
	}
	kept := receipt.Parse(a.Receipt, a.Digest)
	switch CommandOf(a.Transcript.Run) {
	case "clean":
		r.addClean(kept)
	case "save":
		r.addSave(kept)
	default:
		return
	}
	r.view.Headline = r.act.Headline
	r.view.ToSave, r.view.HeldBack = nil, nil
}

// Source says how far the account can be believed.
func (a *act) Source() string {
	if a.Receipt == nil {
		return "A transcript ends before " + a.Command + " changes anything, and no receipt.json for this one lies beside it."
	}
	return "This is what " + a.Command + " wrote to receipt.json, beside the transcript. The replay confirms only the reading before it."
}

// Tone is the class that gives the act its colour.
func (a *act) Tone() string {
	switch {
	case a.Failed, !a.Supersedes:
		return "risk"
	case a.Receipt != nil && a.Receipt.Ending == receipt.CarriedOut:
		return "safe"
	}
	return "waived"
}

func (a *act) print(p *reporttext.Page) {
	p.Wrap(reporttext.Span{Text: a.Command + ": "}, "  ", a.Headline)
	p.Paragraph("  ", a.Source())
	p.Line("")
	for line := range strings.Lines(a.Account) {
		p.Line(strings.TrimSuffix(line, "\n"))
	}
}

// notCarriedOut says why nothing was done, as in "a dry run, so nothing was pushed".
func notCarriedOut(ending receipt.Ending, verb string) string {
	if ending == receipt.DryRun {
		return "a dry run, so nothing was " + verb
	}
	return "the plan was not confirmed, so nothing was " + verb
}
