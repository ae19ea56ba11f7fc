package discover

import (
	"fmt"
	"io"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/render"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// most is how many findings, commands or unread directories a list shows.
const most = 8

// Text prints a summary for a person: the answer, then each repository, the worst first.
func (s Summary) Text(w io.Writer, style render.Style) error {
	p := &render.Page{Style: style}
	p.Wrap(render.Span{Text: s.Outcome.String() + ": ", Colour: render.ColourOf(s.Outcome)}, "  ", s.headline())
	for i, r := range s.Repositories {
		if i == 0 || s.Repositories[i-1].Outcome != report.Converged {
			p.Line("")
		}
		s.reading(p, r)
	}
	if len(s.Unread) > 0 {
		p.Heading("Could not be searched, and may hold more repositories")
	}
	some(p, "  ", s.Unread, func(u Unread) { p.Wrap(render.Span{Text: "  " + s.name(u.Path) + ": "}, "    ", u.Cause) })
	p.Line("")
	p.Paragraph("", "Files outside these repositories were not judged, and symlinks were not followed.")
	return p.Print(w)
}

func (s Summary) headline() string {
	under := " under " + words.Name(s.Directory)
	if len(s.Repositories) == 0 {
		return "found no repository" + under
	}
	count := map[report.Outcome]int{}
	for _, r := range s.Repositories {
		count[r.Outcome]++
	}
	line := fmt.Sprintf("of %s%s, %d at risk, %d could not tell, %d safe", words.Count(len(s.Repositories), "repository"), under,
		count[report.Unconverged], count[report.Unknown], count[report.Converged])
	if len(s.Unread) > 0 {
		line += "; " + words.Count(len(s.Unread), "directory") + " could not be searched"
	}
	return line
}

func (s Summary) name(dir string) string {
	if rel, inside := paths.Rel(s.Directory, dir); inside {
		dir = rel
	}
	return words.Name(dir)
}

func (s Summary) reading(p *render.Page, r Reading) {
	const indent = "    "
	var v render.View
	name := s.name(r.Path)
	if r.Report != nil {
		v = render.NewView(*r.Report)
		if !paths.Within(s.Directory, v.Repository.Path) {
			name += " (with all of its clone, " + words.Name(v.Repository.Path) + ")"
		}
		if v.Space != nil {
			name += ", " + render.Bytes(v.Space.Total)
		}
	}
	p.Spans(render.Span{Text: fmt.Sprintf("%-16s", render.Label(r.Outcome)), Colour: render.ColourOf(r.Outcome)}, render.Span{Text: name, Colour: render.Bold})
	finding := func(reason verdict.Reason) {
		lead, text := indent, reason.Message
		if reason.Waived {
			lead += "waived: "
		}
		if reason.Site != "." {
			text = reason.Site + ": " + text
		}
		p.Wrap(render.Span{Text: lead, Colour: render.Faint}, indent+"  ", text)
	}
	// Waived findings are shown too: an ignored .env goes with the disk.
	for _, reasons := range [][]verdict.Reason{v.AtRisk, v.Unproved, v.Waived} {
		some(p, indent, reasons, finding)
	}
	for _, text := range append(r.Doubts[:len(r.Doubts):len(r.Doubts)], v.Notes...) {
		p.Wrap(render.Span{Text: indent}, indent+"  ", text)
	}
	some(p, indent, v.ToSave, func(h report.Holding) { p.Line(indent + "$ " + h.Remedy) })
	if r.Report != nil && v.Outcome != report.Converged {
		p.Spans(render.Span{Text: indent + "in full: " + words.Command("converge-gate", "check", r.Path), Colour: render.Faint})
	}
}

func some[T any](p *render.Page, indent string, items []T, show func(T)) {
	for _, item := range items[:min(most, len(items))] {
		show(item)
	}
	if len(items) > most {
		p.Line(fmt.Sprintf("%sand %d more", indent, len(items)-most))
	}
}
