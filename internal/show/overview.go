package show

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/markdown"
	"github.com/converge-gate/converge-gate/internal/render"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

// An Overview sets several runs side by side, such as those of a matrix of
// runners. It keeps no probes, so it stays small however many runs it has.
type Overview struct{ runs []entry }

type entry struct {
	File    string
	Run     transcripts.Run
	View    render.View
	Total   tally
	Caveats []string

	complete bool
}

// Add adds the run that was read from file. The worst outcomes come first.
func (o *Overview) Add(file string, t *transcripts.Transcript) {
	total, _ := tallies(t)
	o.runs = append(o.runs, entry{file, t.Run, render.NewView(t.Report()), total, caveats(t), t.End != nil})
	slices.SortStableFunc(o.runs, func(a, b entry) int { return render.WorstFirst(a.View.Outcome, b.View.Outcome) })
}

// Where says on which machine the run was made.
func (e entry) Where() string {
	return labelled("", e.Run.CI.Job, "", e.Run.CI.Runner, "", e.Run.Platform, "git ", e.Run.Git.Version)
}

func (o *Overview) outcome() report.Outcome {
	if len(o.runs) == 0 {
		return report.Unknown
	}
	return o.runs[0].View.Outcome
}

func (o *Overview) headline() string {
	count, commits := map[report.Outcome]int{}, map[string]bool{}
	for _, e := range o.runs {
		count[e.View.Outcome]++
		commits[e.Run.Checkout.Head] = true
	}
	var parts []string
	for _, e := range o.runs {
		if n := count[e.View.Outcome]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, e.View.Outcome))
			delete(count, e.View.Outcome)
		}
	}
	at := "at " + words.Count(len(commits), "different commit")
	if len(commits) == 1 {
		at = "all at " + cmp.Or(o.runs[0].Run.Checkout.Head, "no commit")
	}
	return fmt.Sprintf("%s (%s), %s", words.Count(len(o.runs), "run"), strings.Join(parts, ", "), at)
}

// Text prints a few lines for each run.
func (o *Overview) Text(w io.Writer) error {
	p := &render.Page{}
	p.Wrap(render.Span{Text: o.outcome().String() + ": "}, "  ", o.headline())
	for _, e := range o.runs {
		p.Heading(e.File)
		for _, caveat := range e.Caveats {
			p.Paragraph("  ", caveat)
		}
		p.Wrap(render.Span{Text: "  " + e.View.Outcome.String() + ": "}, "    ", e.View.Headline)
		p.Paragraph("  ", labelled("at ", words.Short(e.Run.Checkout.Head), "", e.Where(), "", e.Total.String()))
		for _, r := range slices.Concat(e.View.AtRisk, e.View.Unproved) {
			p.Wrap(render.Span{Text: "  - "}, "    ", fmt.Sprintf("%s: %s: %s", render.SiteName(r.Site), r.Code, r.Message))
		}
	}
	return p.Print(w)
}

// Markdown prints a table of the runs, and then what blocks in each.
func (o *Overview) Markdown(w io.Writer) error {
	d := &document{}
	d.block("# %s: %s", o.outcome(), markdown.Text(o.headline()))
	d.table("Transcript", "Outcome", "Commit", "Where", "Findings", "Probes")
	for _, e := range o.runs {
		d.row(markdown.CodeCell(e.File), e.View.Outcome.String(), markdown.CodeCell(words.Short(e.Run.Checkout.Head)), markdown.Cell(e.Where()),
			markdown.Cell(strings.Join(append(slices.Clone(e.Caveats), e.View.Headline), " ")), e.Total.String())
	}
	for _, e := range o.runs {
		d.reasons(markdown.Code(e.File), slices.Concat(e.View.AtRisk, e.View.Unproved))
	}
	return d.print(w)
}

// JSON prints the worst outcome, and each run with its report.
func (o *Overview) JSON(w io.Writer) error {
	runs := make([]summary, len(o.runs))
	for i, e := range o.runs {
		runs[i] = summary{e.File, e.complete, e.Run, e.View.Report}
	}
	return render.JSON(w, struct {
		Outcome report.Outcome `json:"outcome"`
		Runs    []summary      `json:"runs"`
	}{o.outcome(), runs})
}

// HTML prints one self-contained page.
func (o *Overview) HTML(w io.Writer) error {
	return overviewPage.Write(w, overviewData{o.outcome(), o.headline(), o.runs})
}

type overviewData struct {
	Outcome  report.Outcome
	Headline string
	Runs     []entry
}
