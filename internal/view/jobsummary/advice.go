package jobsummary

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/markdown"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// NewView arranges a report for somebody who reads it after the runner is gone. It leaves out the commands
// that work only on the runner: the remedies, and each hint that names one of the runner's paths.
func NewView(r report.Report) reporttext.View {
	v := reporttext.NewView(r)
	v.ToSave, v.HeldBack = nil, nil
	for _, reasons := range [][]verdict.Reason{v.AtRisk, v.Unproved} {
		for i, reason := range reasons {
			if namesRunnerPath(reason.Hint, r) {
				reasons[i].Hint = ""
			}
		}
	}
	return v
}

func namesRunnerPath(text string, r report.Report) bool {
	return text != "" && (strings.Contains(text, r.Repository.Path) || slices.ContainsFunc(r.Sites, func(s report.Site) bool {
		return s.Directory != nil && strings.Contains(text, *s.Directory)
	}))
}

// WithoutFlags returns the view without its suggested --allow flags. A workflow has inputs, and no command
// line to which they could be added.
func WithoutFlags(v reporttext.View) reporttext.View {
	v.AtRisk, v.Unproved = slices.Clone(v.AtRisk), slices.Clone(v.Unproved)
	for _, reasons := range [][]verdict.Reason{v.AtRisk, v.Unproved} {
		for i := range reasons {
			reasons[i].ToWaive = nil
		}
	}
	return v
}

// workflowAdvice says how to change a job so that this kind of finding goes away. It is empty if there is
// no usual fix.
func workflowAdvice(r verdict.Reason) string {
	switch r.Code {
	case verdict.Uncommitted:
		return "If the files are output, add them to .gitignore. If they are work, run `converge-gate save --yes` in an earlier step of the job. It holds back likely secrets."
	case verdict.Unpushed, verdict.Stash:
		return "If the job should keep its commits, push the branch that they belong on in an earlier step, or run `converge-gate save --yes` there."
	case verdict.Ignored:
		return "If the ignored files matter, copy them somewhere private in an earlier step. If they are output, name them in the input disposable."
	}
	return ""
}

// allowInput formats waivers as the allow input of a workflow, such as allow: 'stash, ignored:*.log'.
func allowInput(values []string) string {
	return "allow: '" + strings.ReplaceAll(strings.Join(values, ", "), "'", "''") + "'"
}

// advise adds the section "What to do". Its advice is about changing the workflow, since the reader cannot
// log in to the runner.
func (s Step) advise(p *Page) {
	const mostWaivers = 100
	var advice, waivers []string
	for _, r := range ByImportance(slices.Concat(s.View.AtRisk, s.View.Unproved)) {
		if text := workflowAdvice(r); text != "" && !slices.Contains(advice, text) {
			advice = append(advice, text)
		}
		for _, value := range r.ToWaive {
			if len(waivers) < mostWaivers && len(value) <= longestAnnotation/4 && !slices.Contains(waivers, value) {
				waivers = append(waivers, value)
			}
		}
	}
	if len(s.View.AtRisk) > 0 && !s.Rescues {
		advice = append(advice, "To keep a copy that outlives the runner, set `rescue: true`. Whoever can read the repository can download it.")
	}
	if len(waivers) > 0 {
		advice = append(advice, "If a finding is expected, waive it with its lines from below. A flag in a hint is the input of that name, or else a key of the config file.")
	}
	if len(advice) > 0 {
		p.Paragraph("### What to do\n\n- " + strings.Join(advice, "\n- "))
	}
	if len(waivers) > 0 {
		p.Paragraph(markdown.Block("yaml", "with:\n  allow: |\n    "+strings.Join(waivers, "\n    ")))
	}
}
