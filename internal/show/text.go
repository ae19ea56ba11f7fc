package show

import (
	"bufio"
	"fmt"
	"io"

	"github.com/converge-gate/converge-gate/internal/render"
	"github.com/converge-gate/converge-gate/transcripts"
)

// textRoom is how much of one input or answer the text shows.
const textRoom = 256 << 10

// Text prints the report, the run, what each verdict cites, and every probe with
// its command and decoded answer. It is safe in a terminal and in a CI log.
func Text(w io.Writer, t *transcripts.Transcript) error {
	out, p := bufio.NewWriter(w), &render.Page{}
	for _, caveat := range caveats(t) {
		p.Paragraph("", caveat)
	}
	p.Report(render.NewView(t.Report()))
	p.Heading("Run")
	for _, f := range facts(t) {
		p.Line(fmt.Sprintf("  %-18s %s", f.Name, f.Value))
	}
	citations(p, t)
	total, _ := tallies(t)
	p.Heading(fmt.Sprintf("Probes (%s, %s)", total, elapsed(wallTime(t))))
	if err := p.Print(out); err != nil {
		return err
	}
	for _, asked := range t.Probes {
		p := &render.Page{}
		printStep(p, newStep(asked, textRoom))
		if err := p.Print(out); err != nil {
			return err
		}
	}
	return out.Flush()
}

func citations(p *render.Page, t *transcripts.Transcript) {
	if len(t.Sites) > 0 {
		p.Heading("Probes behind each verdict")
	}
	for _, s := range t.Sites {
		own := s.OwnReasons()
		if s.Proof != nil || len(own) > 0 {
			p.Line("  " + render.SiteName(s.Path))
		}
		if s.Proof != nil {
			p.Wrap(render.Span{Text: "    proof: "}, "      ", seqs(s.Proof.Probes))
		}
		for _, r := range own {
			p.Wrap(render.Span{Text: "    " + string(r.Code) + ": "}, "      ", seqs(r.Probes))
		}
	}
}

// printStep marks input with "<", the answer with ">" and diagnostics with "!".
func printStep(p *render.Page, s step) {
	p.Line("")
	p.Line(fmt.Sprintf("#%d %s for %s: %s in %s", s.Seq, s.Op, render.SiteName(s.Site), s.Result, elapsed(s.Duration)))
	if s.Process {
		p.Line("  $ " + s.Command)
	} else {
		p.Line("  ? " + s.Command)
	}
	for i, lines := range [][]string{s.Input, s.Answer, s.Errors} {
		for _, line := range lines {
			p.Line("  " + "<>!"[i:i+1] + " " + line)
		}
	}
}
