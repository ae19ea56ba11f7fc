// Package repolist lays out the results of check --recursive and removable --recursive, as text.
//
//  1. The headline counts the repositories by outcome.
//  2. Each repository gets a line, then its first findings and the command that saves its work.
//  3. The end says what was not searched or not judged.
package repolist

import (
	"fmt"
	"io"
	"slices"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// longestList is how many findings, worktrees or unread directories a list shows.
const longestList = 8

// A Summary is the outcome for a whole directory.
type Summary struct {
	Command   report.Command
	Outcome   report.Outcome
	Directory string
	// Repositories are sorted with the worst outcome first.
	Repositories []Reading
	Unread       []Unread
	Notes        []string
	Transcript   string
}

// A Reading is the answer for one repository.
type Reading struct {
	Path    string
	Outcome report.Outcome
	// Doubts say why there is no report, or why the report is not enough to call the repository safe.
	Doubts []string
	Report *report.Report
}

// An Unread is a directory that could not be searched.
type Unread struct{ Path, Cause string }

// Text prints a summary for a person: the answer, then each repository, the worst first.
func (s Summary) Text(w io.Writer, style reporttext.Style) error {
	p := &reporttext.Page{Style: style}
	p.Wrap(reporttext.Span{Text: s.Outcome.String() + ": ", Colour: reporttext.ColourOf(s.Outcome)}, "  ", s.headline())
	for i, r := range s.Repositories {
		if i == 0 || s.Repositories[i-1].Outcome.ExitCode() != 0 {
			p.Line("")
		}
		s.reading(p, r)
	}
	if len(s.Unread) > 0 {
		p.Heading("Could not be searched, and may hold more repositories")
	}
	addFirstItems(p, "  ", s.Unread, func(u Unread) { p.Wrap(reporttext.Span{Text: "  " + s.name(u.Path) + ": "}, "    ", u.Cause) })
	p.Line("")
	for _, note := range s.Notes {
		p.Paragraph("", note)
	}
	if s.Command == report.RemovableCommand {
		p.Line("To remove the finished ones: " + words.Command("converge-gate", "clean", "--fetch", "--recursive", s.Directory))
	} else {
		if s.Outcome == report.Unconverged {
			p.Line("To keep the work without pushing it: " + words.Command("converge-gate", "rescue", "--recursive", s.Directory) + " --out DIR")
		}
		p.Paragraph("", "Files outside these repositories were not judged, and symlinks were not followed.")
	}
	if s.Transcript != "" {
		p.Spans(reporttext.Span{Text: "transcript: " + words.Name(s.Transcript), Colour: reporttext.Faint})
	}
	return p.Print(w)
}

func (r Reading) standing() reporttext.Standing {
	if r.Report == nil {
		return reporttext.StandingOf(r.Outcome, nil)
	}
	return reporttext.StandingOf(r.Outcome, r.Report.Reasons())
}

func (s Summary) headline() string {
	under := " under " + words.Name(s.Directory)
	if len(s.Repositories) == 0 {
		return "found no repository" + under
	}
	var standings []reporttext.Standing
	for _, r := range s.Repositories {
		standings = append(standings, r.standing())
	}
	line := "of " + words.Count(len(s.Repositories), "repository") + under + ", " + reporttext.CountStandings(standings)
	if s.Command == report.RemovableCommand {
		line = s.countSites() + " in " + words.Count(len(s.Repositories), "repository") + under
	}
	if len(s.Unread) > 0 {
		line += "; " + words.Count(len(s.Unread), "directory") + " could not be searched"
	}
	return line
}

func (s Summary) countSites() string {
	removable, all := 0, 0
	for _, r := range s.Repositories {
		if r.Report == nil {
			continue
		}
		for _, site := range r.Report.Sites {
			all++
			if site.Outcome == report.Removable {
				removable++
			}
		}
	}
	return fmt.Sprintf("%d of %s can be removed", removable, words.Count(all, "site"))
}

func (s Summary) name(dir string) string {
	if rel, inside := paths.Rel(s.Directory, dir); inside {
		dir = rel
	}
	return words.Name(dir)
}

func (s Summary) reading(p *reporttext.Page, r Reading) {
	const indent = "    "
	var v reporttext.View
	name := s.name(r.Path)
	if r.Report != nil {
		v = reporttext.NewView(*r.Report)
		if !paths.Within(s.Directory, v.Repository.Path) && s.Command != report.RemovableCommand {
			name += " (with all of its clone, " + words.Name(v.Repository.Path) + ")"
		}
		if v.Space != nil {
			name += ", " + reporttext.Bytes(v.Space.Total)
		}
	}
	standing := r.standing()
	p.Spans(reporttext.Span{Text: fmt.Sprintf("%-16s", standing), Colour: standing.Colour()}, reporttext.Span{Text: name, Colour: reporttext.Bold})
	if r.Report != nil {
		addFirstItems(p, indent, r.Report.Outermost(), func(site report.Site) { p.Line(indent + "safe to remove: " + site.Path) })
	}
	// Show waived findings too: an ignored .env is waived, but is still lost when the disk is wiped.
	for _, reasons := range [][]verdict.Reason{v.AtRisk, v.Unproved, v.Waived} {
		p.Findings(indent, reasons[:min(longestList, len(reasons))])
		countRest(p, indent, len(reasons))
	}
	for _, text := range slices.Concat(r.Doubts, v.Notes) {
		p.Wrap(reporttext.Span{Text: indent}, indent+"  ", text)
	}
	for _, command := range v.SaveCommands() {
		p.Line(indent + "$ " + command)
	}
	if r.Report != nil && v.Outcome.ExitCode() != 0 {
		command := words.Command("converge-gate", "check", r.Path)
		if s.Command == report.RemovableCommand {
			command = words.Command("converge-gate", "removable", "-C", r.Path)
		}
		p.Spans(reporttext.Span{Text: indent + "in full: " + command, Colour: reporttext.Faint})
	}
}

func addFirstItems[T any](p *reporttext.Page, indent string, items []T, show func(T)) {
	for _, item := range items[:min(longestList, len(items))] {
		show(item)
	}
	countRest(p, indent, len(items))
}

func countRest(p *reporttext.Page, indent string, total int) {
	if total > longestList {
		p.Line(fmt.Sprintf("%sand %d more", indent, total-longestList))
	}
}
