// Package saveplan lays out the plan and the result of save.
package saveplan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/act/save"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/internal/words"
)

// Plan says what would be pushed and where to, and then what stays here and why.
func Plan(p *reporttext.Page, r save.Result) {
	planned := r.Count(save.Planned)
	switch {
	case planned > 0:
		p.Wrap(reporttext.Span{Text: "plan: ", Colour: reporttext.Bold}, "  ", "push "+words.Count(planned, "checkpoint")+staying(r))
	case r.Staying() > 0:
		p.Wrap(reporttext.Span{Text: "plan: ", Colour: reporttext.Yellow}, "  ", "push nothing"+staying(r))
	default:
		p.Wrap(reporttext.Span{Text: "nothing to save: ", Colour: reporttext.Green}, "  ", "no work is at risk")
	}
	for _, repo := range r.Repositories {
		heading := ""
		for _, c := range repo.Checkpoints {
			if next := "To " + destination(c) + from(r, repo); next != heading {
				heading = next
				p.Heading(heading)
				p.Paragraph("  ", "Whoever can read it will see this work, and a push cannot be undone.")
			}
			p.Wrap(reporttext.Span{Text: "  "}, "      ", c.Describe()+": "+c.Summary+some(c.Files))
			p.Spans(reporttext.Span{Text: "    as " + c.Branch, Colour: reporttext.Faint})
		}
	}
	stays(p, r, func(*save.Repository) int { return 0 })
}

// Result says what was saved and how to get it back. Shown says how many stays of a repository the plan listed.
func Result(p *reporttext.Page, r save.Result, shown map[*save.Repository]int) {
	if r.Count(save.Saved, save.Failed, save.Unchanged) > 0 {
		p.Line("")
		headline(p, r)
	}
	for _, repo := range r.Repositories {
		if failed := with(repo, save.Failed); len(failed) > 0 {
			p.Heading("Not saved" + from(r, repo))
			for _, c := range failed {
				p.Wrap(reporttext.Span{Text: "  "}, "      ", c.Describe()+": "+c.Error)
			}
		}
	}
	stays(p, r, func(repo *save.Repository) int { return shown[repo] })
	for _, repo := range r.Repositories {
		heading := ""
		for _, c := range with(repo, save.Saved) {
			if next := "To get it back, in a clone of " + c.URLs[0]; next != heading {
				heading = next
				p.Heading(heading)
			}
			p.Spans(reporttext.Span{Text: "  # " + c.Describe(), Colour: reporttext.Faint})
			p.Line("  " + c.Restore)
		}
	}
	p.Line("")
	for _, repo := range r.Repositories {
		if repo.Transcript != "" && (len(r.Repositories) == 1 || len(repo.Checkpoints)+len(repo.Stays) > 0) {
			p.Spans(reporttext.Span{Text: "Transcript: " + repo.Transcript, Colour: reporttext.Faint})
		}
	}
}

func headline(p *reporttext.Page, r save.Result) {
	text := words.Count(r.Count(save.Saved), "checkpoint") + " pushed"
	if n := r.Count(save.Unchanged); n > 0 {
		text += ", " + strconv.Itoa(n) + " not needed"
	}
	if n := r.Count(save.Failed); n > 0 {
		text += ", " + strconv.Itoa(n) + " failed"
	}
	lead := reporttext.Span{Text: "saved: ", Colour: reporttext.Green}
	if !r.Complete() {
		lead = reporttext.Span{Text: "still at risk: ", Colour: reporttext.Red}
	}
	p.Wrap(lead, "  ", text+staying(r))
}

func staying(r save.Result) string {
	if r.Staying() == 0 {
		return ""
	}
	return ", and " + words.Count(r.Staying(), "thing") + " left here"
}

// stays lists what stays in each repository, from the one at first on.
func stays(p *reporttext.Page, r save.Result, first func(*save.Repository) int) {
	listed, includable := false, false
	for _, repo := range r.Repositories {
		rest := repo.Stays[first(repo):]
		if len(rest) > 0 {
			p.Heading("Stays here" + from(r, repo))
			listed = true
		}
		for _, s := range rest {
			p.Wrap(reporttext.Span{Text: "  "}, "      ", s.Describe()+": "+s.Message)
			includable = includable || slices.ContainsFunc(s.HeldBack, func(file save.HeldFile) bool { return file.Includable })
		}
	}
	if includable {
		p.Paragraph("  ", "To push a file that is held back, pass --include GLOB. The git commands that check prints go by names alone, and may push it too.")
	}
	if listed {
		p.Paragraph("  ", "To keep work without publishing it, run converge-gate rescue.")
	}
}

func destination(c *save.Checkpoint) string {
	urls := strings.Join(c.URLs, " and ")
	if c.Remote == "" {
		return urls
	}
	return c.Remote + ", at " + urls
}

// from names a repository where there are several.
func from(r save.Result, repo *save.Repository) string {
	if len(r.Repositories) == 1 {
		return ""
	}
	return " (" + repo.Path + ")"
}

// some lists a few names, which are printable already.
func some(files []string) string {
	const most = 8
	switch {
	case len(files) == 0:
		return ""
	case len(files) > most:
		return " (" + strings.Join(files[:most], ", ") + " and " + strconv.Itoa(len(files)-most) + " more)"
	}
	return " (" + strings.Join(files, ", ") + ")"
}

func with(repo *save.Repository, status save.Status) []*save.Checkpoint {
	return slices.DeleteFunc(slices.Clone(repo.Checkpoints), func(c *save.Checkpoint) bool { return c.Status != status })
}
