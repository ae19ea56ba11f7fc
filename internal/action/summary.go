package action

import (
	"fmt"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/markdown"
	"github.com/converge-gate/converge-gate/internal/render"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// summary is for a reviewer: the answer, what to do about it, then the evidence.
func (s *step) summary() string {
	v := s.view
	p := &page{}
	p.paragraph("## converge-gate: " + v.Outcome.String())
	p.paragraph("**" + text(strings.ToUpper(v.Headline[:1])+v.Headline[1:]) + "**")
	p.paragraph(s.facts())
	p.reasons("### At risk", v.AtRisk)
	p.reasons("### Could not tell", v.Unproved)
	s.advise(p)
	s.describeRescue(p)
	notes := slices.Concat(s.warnings, v.Notes)
	p.list("### Notes\n\n", len(notes), func(i int) string { return "- " + text(notes[i]) + "\n" })
	p.reasons("### Waived", v.Waived)
	if len(v.Sites) > 0 && v.Sites[0].Proof != nil {
		p.paragraph("### Proof\n\n" + text(v.Sites[0].Proof.Message))
	}
	p.holdings(v.Holdings)
	p.forest(v.Forest)
	if s.transcript != nil {
		p.probes(s.transcript.Probes)
	}
	return p.String()
}

func (s *step) facts() string {
	repo := s.view.Repository
	verdict := "passes"
	if s.blocks() {
		verdict = "fails"
	}
	lines := []string{"The step " + verdict + ", with " + code("fail-on: "+string(s.failOn)), "Checkout: " + code(repo.Path)}
	if repo.Head != "" {
		lines[1] += " at " + code(repo.Head)
	}
	if repo.Branch != "" {
		lines[1] += " on " + code(repo.Branch)
	}
	if event := s.options.CI.EventSHA; event != "" && event != repo.Head {
		lines = append(lines, "Triggered by: "+code(event))
	}
	if repo.Config != nil {
		lines = append(lines, "Config: "+code(repo.Config.Source))
	}
	if s.view.Transcript != "" {
		where := "on the runner at " + code(s.view.Transcript)
		if s.upload {
			where = "in the artifact " + code(s.artifactName)
		}
		lines = append(lines, "Transcript: "+where+", SHA-256 "+code(s.view.Digest))
	}
	return "- " + strings.Join(lines, "\n- ")
}

// advise speaks to the workflow's author, who mostly cannot reach the runner to paste a command.
func (s *step) advise(p *page) {
	v := s.view
	var advice []string
	if slices.ContainsFunc(v.AtRisk, func(r verdict.Reason) bool { return r.Code == verdict.Uncommitted }) {
		advice = append(advice, "If a generator wrote the files, run it yourself and commit the result. If they are build output, add them to `.gitignore`.")
	}
	if len(v.ToSave) > 0 {
		advice = append(advice, "If the job should keep its work, commit and push in a step before this one. The commands below do that, on the runner.")
	}
	if len(v.AtRisk) > 0 && !s.rescue {
		advice = append(advice, "To keep a copy that outlives the runner, set `rescue: true`. Whoever can read the repository can download it.")
	}
	if slices.ContainsFunc(slices.Concat(v.AtRisk, v.Unproved), func(r verdict.Reason) bool { return r.Code.Waivable() }) {
		advice = append(advice, "If a finding is expected, add its code to `allow`. A flag in a hint is the input of that name, or else a key of the config file.")
	}
	if len(advice) > 0 {
		p.paragraph("### What to do\n\n- " + strings.Join(advice, "\n- "))
	}
	p.list("", len(v.ToSave), func(i int) string {
		h := v.ToSave[i]
		return "To save " + text(render.Title(h)) + " (" + code(string(h.Disposition)) + "):\n\n" + markdown.Block("sh", h.Remedy) + "\n"
	})
}

func (p *page) reasons(heading string, reasons []verdict.Reason) {
	reasons = byImportance(reasons)
	p.list(heading+"\n\n", len(reasons), func(i int) string {
		r := reasons[i]
		item := fmt.Sprintf("- **%s** in %s: %s\n", text(string(r.Code)), siteName(r.Site), text(r.Message))
		if r.Waived {
			return item
		}
		// The message names the first few files, and no commits.
		if slices.ContainsFunc(r.Items, func(name string) bool { return !strings.Contains(r.Message, name) }) {
			for _, name := range r.Items {
				item += "  - " + code(name) + "\n"
			}
			if rest := r.Count - len(r.Items); rest > 0 {
				item += fmt.Sprintf("  - and %d more\n", rest)
			}
		}
		if r.Hint != "" {
			item += "  - Hint: " + text(r.Hint) + "\n"
		}
		return item
	})
}

func siteName(path string) string {
	if path == "." {
		return "the checkout"
	}
	return code(path)
}

func (p *page) holdings(all []report.Holding) {
	p.list("### Holdings\n\n"+row("Holding", "Disposition", "Detail")+row("---", "---", "---"), len(all), func(i int) string {
		h := all[i]
		disposition := string(h.Disposition)
		if h.Waived {
			disposition += " (waived)"
		}
		return row(cell(render.Title(h)), cell(disposition), cell(h.Message))
	})
}

func (p *page) forest(rows []render.Row) {
	p.list("### Forest\n\n"+row("Site", "Outcome", "Detail")+row("---", "---", "---"), len(rows), func(i int) string {
		r := rows[i]
		// A browser would collapse the drawing's plain spaces.
		return row(strings.ReplaceAll(r.Branches, " ", "&nbsp;")+markdown.CodeCell(clip(r.Name)), r.Label, cell(r.Detail))
	})
}

// more is the line that ends a list which was cut short.
func more(n int) string {
	return "_… and " + words.Count(n, "more entry") + ", in `report.json` and the transcript._"
}
