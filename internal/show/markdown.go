package show

import (
	"fmt"
	"io"
	"strings"

	"github.com/converge-gate/converge-gate/internal/markdown"
	"github.com/converge-gate/converge-gate/internal/render"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/transcripts"
	"github.com/converge-gate/converge-gate/verdict"
)

// markdownRoom is how much of one input or answer the Markdown shows.
const markdownRoom = 2 << 10

// Markdown prints what a comment on a pull request needs: the outcome, the
// forest, each reason, and the probes that the reasons cite.
func Markdown(w io.Writer, t *transcripts.Transcript) error {
	v, d := render.NewView(t.Report()), &document{}
	d.block("# %s: %s", v.Outcome, markdown.Text(v.Headline))
	for _, caveat := range caveats(t) {
		d.block("> **%s**", caveat)
	}
	total, _ := tallies(t)
	d.table("Run", " ")
	for _, f := range append(facts(t), fact{"Probes", total.String()}) {
		d.row(f.Name, markdown.CodeCell(f.Value))
	}
	if len(v.Forest) > 0 {
		d.block("## Sites")
		d.table("Site", "Outcome", "Why", "Proof cites")
	}
	for _, row := range v.Forest {
		var cited []int
		if row.Proof != nil {
			cited = row.Proof.Probes
		}
		d.row(markdown.CodeCell(row.Path), row.Label, markdown.Cell(row.Detail), markdown.CodeCell(seqs(cited)))
	}
	d.reasons("At risk", v.AtRisk)
	d.reasons("Could not tell", v.Unproved)
	d.reasons("Waived", v.Waived)
	for i, note := range v.Notes {
		if i == 0 {
			d.block("## Notes")
		}
		d.block("%s", markdown.Text(note))
	}
	for i, h := range v.ToSave {
		if i == 0 {
			d.block("## To save the work")
		}
		d.block("%s:\n\n%s", markdown.Text(render.Title(h)), markdown.Block("sh", words.Escape(h.Remedy)))
	}
	d.evidence(t, v.Reasons())
	return d.print(w)
}

type document struct{ strings.Builder }

func (d *document) block(format string, args ...any) {
	if d.Len() > 0 {
		d.WriteString("\n")
	}
	d.WriteString(strings.TrimSuffix(fmt.Sprintf(format, args...), "\n") + "\n")
}

func (d *document) table(headings ...string) {
	d.block("| %s |\n%s|", strings.Join(headings, " | "), strings.Repeat("|---", len(headings)))
}

func (d *document) row(cells ...string) { d.WriteString("| " + strings.Join(cells, " | ") + " |\n") }

func (d *document) reasons(heading string, reasons []verdict.Reason) {
	if len(reasons) == 0 {
		return
	}
	d.block("## %s", heading)
	d.table("Site", "Code", "Reason", "Probes")
	for _, r := range reasons {
		d.row(markdown.CodeCell(r.Site), markdown.CodeCell(string(r.Code)), markdown.Cell(r.Message), markdown.CodeCell(seqs(r.Probes)))
	}
}

func (d *document) evidence(t *transcripts.Transcript, reasons []verdict.Reason) {
	cited, p := citedBy(reasons), &render.Page{}
	for _, asked := range t.Probes {
		if cited[asked.Answer.Seq] {
			printStep(p, newStep(asked, markdownRoom))
		}
	}
	var text strings.Builder
	_ = p.Print(&text) // a Builder takes every write
	if text.Len() > 0 {
		d.block("## The probes that the reasons cite")
		d.block("%s", markdown.Block("text", strings.TrimPrefix(text.String(), "\n")))
	}
}

func citedBy(reasons []verdict.Reason) map[int]bool {
	cited := map[int]bool{}
	for _, r := range reasons {
		for _, seq := range r.Probes {
			cited[seq] = true
		}
	}
	return cited
}

// print keeps the document inert in a CI log, where it may well be printed.
func (d *document) print(w io.Writer) error {
	var out strings.Builder
	for line := range strings.Lines(d.String()) {
		out.WriteString(words.Inert(line))
	}
	_, err := io.WriteString(w, out.String())
	return err
}
