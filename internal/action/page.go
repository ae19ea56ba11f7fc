package action

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/markdown"
	"github.com/converge-gate/converge-gate/transcripts"
)

// The runner drops a summary over 1 MiB whole. Every name is clipped and every
// list has a budget, so that one long list cannot crowd out those after it.
const (
	longestText = 1000
	listBudget  = 128 << 10
	pageBudget  = 900 << 10
)

// A page is Markdown under construction.
type page struct{ strings.Builder }

func (p *page) paragraph(source string) { p.WriteString(source + "\n\n") }

// room is how many bytes the next list may take.
func (p *page) room() int { return min(listBudget, pageBudget-p.Len()) }

// list adds a head and as many of n items as fit, each whole, and counts the
// rest. With no items it adds nothing.
func (p *page) list(head string, n int, item func(i int) string) {
	if n == 0 {
		return
	}
	p.WriteString(head)
	limit, left := p.Len()+p.room(), n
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
		p.paragraph(more(left))
	}
}

func (p *page) probes(all []transcripts.Probe) {
	p.paragraph("<details><summary>Probes (" + strconv.Itoa(len(all)) + ")</summary>")
	p.list(row("Record", "Site", "Question", "Result", "Time")+row("--:", "---", "---", "---", "--:"), len(all), func(i int) string {
		q, a := all[i].Question, all[i].Answer
		question, result := string(q.Op)+" "+cmp.Or(q.Path, strings.ReplaceAll(q.Input, "\x00", " ")), string(a.State)
		if len(a.Argv) > 0 {
			// The flags before the subcommand only repeat the site. The transcript has them.
			args := a.Argv[1:]
			subcommand := max(0, slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") }))
			question = "git " + strings.Join(args[subcommand:], " ")
			result += ", exit " + strconv.Itoa(a.Exit)
		}
		return row(strconv.Itoa(a.Seq), markdown.CodeCell(clip(q.Site)), markdown.CodeCell(clip(strings.TrimSpace(question))),
			cell(result), a.Duration.Round(10*time.Microsecond).String())
	})
	p.paragraph("</details>")
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func text(s string) string { return markdown.Text(clip(s)) }
func cell(s string) string { return markdown.Cell(clip(s)) }
func code(s string) string { return markdown.Code(clip(s)) }

func clip(s string) string {
	if len(s) <= longestText {
		return s
	}
	return strings.ToValidUTF8(s[:longestText], "") + "…"
}
