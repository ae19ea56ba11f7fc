package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/converge-gate/converge-gate/report"
)

// Explanation prints the four questions for the first site of a report, each with its answer.
func Explanation(w io.Writer, r report.Report, style Style) error {
	v := NewView(r)
	var site *report.Site
	for i, s := range r.Sites {
		if site == nil && len(s.Answers) > 0 {
			site = &r.Sites[i]
		}
	}
	if site == nil {
		return Text(w, r, style) // no question could be asked
	}
	p := &Page{Style: style}
	p.answer(v)
	p.forest(v)
	for i, a := range site.Answers {
		p.Heading(fmt.Sprintf("%d. %s", i+1, a.Question))
		if a.Found.Message != "" {
			p.statement("   ", a.Found)
		}
		for _, what := range a.Found.RestsOn {
			if !strings.Contains(a.Found.Message, what) {
				p.Wrap(Span{Text: "   rests on: "}, "     ", what)
			}
		}
		for _, reason := range a.Reasons {
			if reason.Waived {
				reason.Message += " (waived)"
			}
			p.reason("   ", reason)
		}
		if len(a.Found.Probes) > 0 {
			p.Wrap(Span{"   probes: ", Faint}, "     ", strings.Trim(fmt.Sprint(a.Found.Probes), "[]"))
		}
	}
	p.reasons("Nested in it", site.Reasons[len(site.OwnReasons()):])
	p.closing(v)
	return p.Print(w)
}
