package reporttext

import (
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/markdown"
)

// Markdown lays the finding out as one item of a list.
func (f Finding) Markdown() string {
	site := "the checkout"
	if f.Site != "." {
		site = markdown.Code(markdown.Clip(f.Site))
	}
	head := "- **" + markdown.Text(markdown.Clip(string(f.Code))) + "** in " + site
	if f.Detail != "" {
		head += ": " + markdown.Text(markdown.Clip(f.Detail))
	}
	if f.Waived {
		head += " (waived)"
	}
	lines := []string{head}
	for _, item := range f.Items {
		lines = append(lines, markdown.Code(markdown.Clip(item)))
	}
	if f.Cut {
		lines = append(lines, f.Rest())
	}
	if f.Hint != "" {
		lines = append(lines, "Hint: "+markdown.Text(markdown.Clip(f.Hint)))
	}
	for _, waiver := range f.WaivedBy {
		lines = append(lines, "Waived by "+markdown.Text(markdown.Clip(waiver)))
	}
	// Show the flags only if they fit in full. Cut short, they could waive something else.
	if f.ToWaive != "" && markdown.Clip(f.ToWaive) == f.ToWaive {
		lines = append(lines, "To waive: "+markdown.Code(f.ToWaive))
	}
	if len(f.Probes) > 0 {
		lines = append(lines, "Probes: "+markdown.Code(markdown.Clip(Cite(f.Probes))))
	}
	return strings.Join(lines, "\n  - ") + "\n"
}

// Cite formats the numbers of probes, as in "#4 #7".
func Cite(probes []int) string {
	var parts []string
	for _, seq := range probes {
		parts = append(parts, "#"+strconv.Itoa(seq))
	}
	return strings.Join(parts, " ")
}
