package render

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// Text prints a report for a person: the answer, the forest, what is at risk, and what to type next.
func Text(w io.Writer, r report.Report, style Style) error {
	p := &Page{Style: style}
	p.Report(NewView(r))
	return p.Print(w)
}

// Report adds a whole report.
func (p *Page) Report(v View) {
	p.answer(v)
	p.forest(v)
	p.reasons("At risk", v.AtRisk)
	p.reasons("Could not tell", v.Unproved)
	p.reasons("Waived", v.Waived)
	p.proofs(v)
	p.saved(v)
	p.closing(v)
}

func (p *Page) answer(v View) {
	p.Wrap(Span{v.Outcome.String() + ": ", ColourOf(v.Outcome)}, "  ", v.Headline)
}

func (p *Page) closing(v View) {
	if len(v.Notes) > 0 {
		p.Heading("Notes")
	}
	for _, note := range v.Notes {
		p.Wrap(Span{Text: "  - "}, "    ", note)
	}
	if len(v.ToSave) > 0 {
		p.Heading("To save the work, run")
	}
	for _, h := range v.ToSave {
		p.Spans(Span{"  # " + Title(h) + ": " + string(h.Disposition), Faint})
		p.Line("  " + h.Remedy)
	}
	p.space(v)
	if v.Transcript != "" {
		p.Line("")
		p.Spans(Span{"Transcript: " + v.Transcript, Faint})
	}
}

func (p *Page) forest(v View) {
	p.Line("")
	where := v.Repository.Path
	if v.Repository.Head != "" {
		where += " at " + words.Short(v.Repository.Head)
	}
	p.Spans(Span{where, Bold})
	const widestName = 48
	names, labels := 0, 0
	for _, row := range v.Forest {
		names, labels = max(names, min(widestName, utf8.RuneCountInString(row.Branches+row.Name))), max(labels, len(row.Label))
	}
	for _, row := range v.Forest {
		name, size := "  "+pad(row.Branches+row.Name, names)+"  ", ""
		if row.Bytes != nil {
			size = Bytes(*row.Bytes)
		}
		if v.Space != nil {
			size = fmt.Sprintf("%8s  ", size)
		}
		room := Width - utf8.RuneCountInString(name) - labels - 2 - len(size)
		p.Spans(Span{Text: name}, Span{pad(row.Label, labels), ColourOf(row.Outcome)}, Span{Text: "  " + size + clip(row.Detail, max(room, 12))})
	}
}

// Bytes returns a size as people read it.
func Bytes(n int64) string { return humanize.IBytes(uint64(max(0, n))) }

func (p *Page) reasons(heading string, reasons []verdict.Reason) {
	for i, r := range reasons {
		if i == 0 {
			p.Heading(heading)
		}
		if i == 0 || r.Site != reasons[i-1].Site {
			p.Line("  " + SiteName(r.Site))
		}
		p.reason("    ", r)
	}
}

// SiteName spells out the clone's path, which alone would be easy to miss.
func SiteName(path string) string {
	if path == "." {
		return ". (the clone)"
	}
	return path
}

func (p *Page) reason(indent string, r verdict.Reason) {
	lead, message := string(r.Code)+": ", r.Message
	if rest, repeats := strings.CutPrefix(message, string(r.Code)); repeats && (rest == "" || rest[0] == ':') {
		lead, message = string(r.Code), rest
	}
	p.Wrap(Span{indent + lead, Bold}, indent+"  ", message)
	if r.Waived {
		return
	}
	// The message has the first few files already, but no commits and no notes.
	shown := 0
	for _, item := range r.Items {
		if r.Code != verdict.Stash && shown < 5 && !strings.Contains(r.Message, item) && (r.Code == verdict.Unpushed || strings.HasSuffix(item, ")")) {
			p.Spans(Span{indent + "  " + clip(item, Width-len(indent)-2), Faint})
			shown++
		}
	}
	if r.Hint != "" {
		p.Wrap(Span{indent + "  hint: ", Faint}, indent+"    ", r.Hint)
	}
}

// proofs are shown for a few sites only. The report and the transcript have them all.
func (p *Page) proofs(v View) {
	if v.Outcome.ExitCode() != 0 || len(v.Sites) == 0 || v.Sites[0].Proof == nil || v.Command == report.RemovableCommand && len(v.Sites) > 3 {
		return
	}
	p.Heading("Proof")
	for _, s := range v.Sites {
		if s.Proof != nil && (v.Command == report.RemovableCommand || s.Parent == "") {
			p.Line("  " + SiteName(s.Path))
			p.statement("    ", *s.Proof)
		}
	}
}

func (p *Page) statement(indent string, s verdict.Statement) {
	p.Wrap(Span{Text: indent}, indent+"  ", s.Message)
	if len(s.SetAside) > 0 {
		const most = 10
		list := strings.Join(s.SetAside[:min(most, len(s.SetAside))], ", ")
		if len(s.SetAside) > most {
			list += ", and more"
		}
		p.Wrap(Span{Text: indent + "set aside as disposable: "}, indent+"  ", list)
	}
}

func (p *Page) saved(v View) {
	count := map[report.Disposition]int{}
	for _, h := range v.Holdings {
		count[h.Disposition]++
	}
	if n := count[report.Integrated] + count[report.Published]; n > 0 && v.Command != report.RemovableCommand {
		p.Line("")
		p.Line(fmt.Sprintf("Saved elsewhere: %s (%d integrated, %d published)", words.Count(n, "holding"), count[report.Integrated], count[report.Published]))
	}
}

func (p *Page) space(v View) {
	if v.Space == nil {
		return
	}
	p.Heading("Disk space")
	p.Line(fmt.Sprintf("  %9s  in all", Bytes(v.Space.Total)))
	if v.Command == report.RemovableCommand {
		p.Line(fmt.Sprintf("  %9s  removable now", Bytes(v.Space.Removable)))
	}
	for _, gain := range v.Space.Gains {
		p.Wrap(Span{Text: fmt.Sprintf("  %9s  ", "+"+Bytes(gain.Bytes))}, strings.Repeat(" ", 15), "with "+gain.Flags+" ("+words.Count(len(gain.Sites), "site")+")")
	}
}
