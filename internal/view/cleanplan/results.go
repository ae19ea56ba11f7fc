package cleanplan

import (
	"cmp"

	"github.com/converge-gate/converge-gate/internal/act/clean"
	"github.com/converge-gate/converge-gate/internal/act/trash"
	"github.com/converge-gate/converge-gate/internal/rules/plan"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/internal/words"
)

// Cleaned adds the results of clean to a page.
func Cleaned(p *reporttext.Page, jobs []*clean.Job) {
	for _, j := range jobs {
		if len(j.Results) == 0 {
			continue
		}
		addOutcome(p, "removed", describeKinds(countDone(j.Results), expiredPart), j.Results, ", and freed "+reporttext.Bytes(j.Freed)+", in "+j.Repository)
		if j.Entry != "" {
			p.Line("To bring it back: " + UndoCommand(j.Clone(), j.Entry))
		}
	}
}

// Transcripts names the stored transcripts. Of several repositories, it leaves out those with nothing to do.
func Transcripts(p *reporttext.Page, jobs []*clean.Job) {
	for _, j := range jobs {
		if j.Transcript != "" && (len(jobs) == 1 || IsNews(j)) {
			p.Spans(reporttext.Span{Text: "Transcript: " + words.Name(j.Transcript), Colour: reporttext.Faint})
		}
	}
}

// IsNews reports whether a job has something to remove, or a failure to tell of.
func IsNews(j *clean.Job) bool { return !j.Plan.Empty() || !j.Sound() }

// addResults counts what was done, as in "deleted 2 trash entries", and says what was not.
func addResults(p *reporttext.Page, verb string, results []trash.Result, rest string) {
	addOutcome(p, verb, describeKinds(countDone(results), ""), results, rest)
}

func countDone(results []trash.Result) map[plan.Kind]int {
	done := map[plan.Kind]int{}
	for _, r := range results {
		if r.Done {
			done[r.Kind]++
		}
	}
	return done
}

// addOutcome says what was done, and then adds a line for each step that failed or has a message.
func addOutcome(p *reporttext.Page, verb, what string, results []trash.Result, rest string) {
	colour := reporttext.Green
	if !trash.AllDone(results) {
		colour = reporttext.Yellow
	}
	p.Line("")
	p.Wrap(reporttext.Span{Text: verb + " ", Colour: colour}, "  ", cmp.Or(what, "nothing")+rest)
	for _, r := range results {
		switch {
		case !r.Done:
			p.Wrap(reporttext.Span{Text: "  not done: ", Colour: reporttext.Red}, "    ", title(r.Kind, r.Name)+": "+r.Message)
		case r.Message != "":
			p.Wrap(reporttext.Span{Text: "  "}, "    ", title(r.Kind, r.Name)+": "+r.Message)
		}
	}
}
