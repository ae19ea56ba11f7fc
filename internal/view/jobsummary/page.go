package jobsummary

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/format/markdown"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/transcripts"
)

// The runner discards a summary that is larger than 1 MiB. So every name is clipped, and every list has a
// budget in bytes, which also keeps one long list from crowding out those after it.
const (
	listBudget = 128 << 10
	pageBudget = 900 << 10
)

// A Page is Markdown under construction.
type Page struct{ strings.Builder }

// Paragraph adds a block of Markdown source.
func (p *Page) Paragraph(source string) { p.WriteString(source + "\n\n") }

// Room is how many bytes the next list may take.
func (p *Page) Room() int { return min(listBudget, pageBudget-p.Len()) }

// List adds head and then as many of the n items as fit, followed by a count of those left out. It never
// cuts an item in half. If n is 0 it adds nothing, not even head.
func (p *Page) List(head string, n int, item func(i int) string) {
	if n == 0 {
		return
	}
	p.WriteString(head)
	limit, left := p.Len()+p.Room(), n
	for i := range n {
		source := item(i)
		if p.Len()+len(source) > limit {
			break
		}
		p.WriteString(source)
		left--
	}
	p.WriteString("\n")
	if left > 0 {
		p.Paragraph(more(left))
	}
}

func (p *Page) probes(all []transcripts.Probe) {
	p.Paragraph("<details><summary>Probes (" + strconv.Itoa(len(all)) + ")</summary>")
	p.List(row("Record", "Site", "Question", "Result", "Time")+row("--:", "---", "---", "---", "--:"), len(all), func(i int) string {
		q, a := all[i].Question, all[i].Answer
		question, result := string(q.Op)+" "+cmp.Or(q.Path, strings.ReplaceAll(q.Input, "\x00", " ")), string(a.State)
		if len(a.Argv) > 0 {
			question = reporttext.Subcommand(a.Argv)
			result += ", exit " + strconv.Itoa(a.Exit)
		}
		return row(strconv.Itoa(a.Seq), markdown.CodeCell(markdown.Clip(q.Site)), markdown.CodeCell(markdown.Clip(strings.TrimSpace(question))),
			cell(result), a.Duration.Round(10*time.Microsecond).String())
	})
	p.Paragraph("</details>")
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// Text returns s, clipped, as inline text.
func Text(s string) string { return markdown.Text(markdown.Clip(s)) }

func cell(s string) string { return markdown.Cell(markdown.Clip(s)) }

// Code returns s, clipped, as inline code.
func Code(s string) string { return markdown.Code(markdown.Clip(s)) }
