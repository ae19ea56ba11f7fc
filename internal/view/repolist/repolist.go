// Package repolist lays out the results of check --recursive and removable --recursive, as text.
//
//  1. The headline counts the repositories by outcome.
//  2. Each repository gets one row, the worst first, with its findings in a few words.
//  3. The directories follow that were not searched, or whose files lie in no repository.
//  4. The end gives the commands to run next.
package repolist

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// longestList is how many findings or directories a list shows.
const longestList = 8

// widestName is how wide the column of names may get. A longer name pushes its own row's findings aside.
const widestName = 28

// A Summary is the outcome for a whole directory.
type Summary struct {
	Command   report.Command
	Outcome   report.Outcome
	Directory string
	// Repositories are sorted with the worst outcome first.
	Repositories []Reading
	Unread       []Unread
	Loose        []Loose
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

// A Loose is a directory with files that lie in no repository.
type Loose struct {
	Path, Message string
	Waived        bool
}

// Text prints a summary for a person: the answer, then each repository, the worst first.
func (s Summary) Text(w io.Writer, style reporttext.Style) error {
	p := &reporttext.Page{Style: style}
	p.Wrap(reporttext.Span{Text: s.Outcome.String() + ": ", Colour: reporttext.ColourOf(s.Outcome)}, "  ", s.headline())
	if len(s.Repositories) > 0 {
		p.Line("")
	}
	width := 0
	for _, r := range s.Repositories {
		width = max(width, min(len(s.title(r)), widestName))
	}
	for _, r := range s.Repositories {
		s.row(p, r, width)
	}
	if len(s.Unread) > 0 {
		p.Heading("Could not be searched, and may hold more repositories")
	}
	addFirstItems(p, "  ", s.Unread, func(u Unread) { p.Wrap(reporttext.Span{Text: "  " + s.name(u.Path) + ": "}, "    ", u.Cause) })
	s.loose(p)
	p.Line("")
	for _, note := range s.Notes {
		p.Paragraph("", note)
	}
	if s.Transcript != "" {
		p.Spans(reporttext.Span{Text: "Transcript: " + words.Name(s.Transcript), Colour: reporttext.Faint})
	}
	s.nextSteps(p)
	return p.Print(w)
}

// loose lists every directory, since each has to be dealt with by hand.
func (s Summary) loose(p *reporttext.Page) {
	if len(s.Loose) == 0 {
		return
	}
	p.Heading("Unaccounted, and copied by neither save nor rescue")
	for _, l := range s.Loose {
		name := s.name(l.Path)
		if l.Waived {
			name += " (waived)"
		}
		p.Wrap(reporttext.Span{Text: "  " + name + ": "}, "    ", l.Message)
	}
	if s.blockingLoose() > 0 {
		p.Paragraph("  ", "Copy them yourself. If you do not need those of a directory, pass --allow unaccounted:NAME.")
	}
}

func (s Summary) blockingLoose() int {
	return len(slices.DeleteFunc(slices.Clone(s.Loose), func(l Loose) bool { return l.Waived }))
}

func (s Summary) nextSteps(p *reporttext.Page) {
	blocked := len(s.Repositories) > 0 && s.Repositories[0].Outcome.ExitCode() != 0
	if s.Command == report.RemovableCommand {
		if blocked {
			p.Line("To see why a worktree is kept: converge-gate removable -C REPOSITORY")
		}
		p.Line("To remove the finished ones: " + words.Command("converge-gate", "clean", "--fetch", "--recursive", s.Directory))
	} else if blocked {
		p.Line("To see one in full: converge-gate check --live REPOSITORY")
		p.Line("To push what is safe to publish, and then copy the rest to another disk:")
		p.Line("  " + words.Command("converge-gate", "save", "--recursive", s.Directory))
		p.Line("  " + words.Command("converge-gate", "rescue", "--recursive", s.Directory) + " --out DIR")
	}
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
	switch {
	case s.Command == report.RemovableCommand:
		line = s.countSites() + " in " + words.Count(len(s.Repositories), "repository") + under
	case len(standings) == 1 && len(s.Unread) == 0: // an unread directory may have more repositories
		line = describeOne("the one repository"+under, standings[0])
	}
	if n := s.blockingLoose(); n > 0 {
		line += "; files in no repository lie in " + words.Count(n, "directory")
	}
	if len(s.Unread) > 0 {
		line += "; " + words.Count(len(s.Unread), "directory") + " could not be searched"
	}
	return line
}

func describeOne(repository string, standing reporttext.Standing) string {
	switch standing {
	case reporttext.CouldNotTell:
		return "could not tell whether " + repository + " is safe"
	case reporttext.Waived:
		return repository + " is safe, apart from what is waived"
	default:
		return repository + " is " + string(standing)
	}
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
	return fmt.Sprintf("%d of %s can be removed", removable, words.Count(all, "worktree"))
}

func (s Summary) name(dir string) string {
	if rel, inside := paths.Rel(s.Directory, dir); inside {
		dir = rel
	}
	return words.Name(dir)
}

// title returns the name of a repository in its row.
func (s Summary) title(r Reading) string {
	name := s.name(r.Path)
	if r.Report == nil {
		return name
	}
	if clone := r.Report.Repository.Path; !paths.Within(s.Directory, clone) && s.Command != report.RemovableCommand {
		name += " (with all of its clone, " + words.Name(clone) + ")"
	}
	if r.Report.Space != nil {
		name += ", " + reporttext.Bytes(r.Report.Space.Total)
	}
	return name
}

func (s Summary) row(p *reporttext.Page, r Reading, width int) {
	standing := r.standing()
	label, details := string(standing), slices.Clone(r.Doubts)
	if r.Report != nil {
		v := reporttext.NewView(*r.Report)
		// Waived findings are shown too, since they are lost when the disk is wiped.
		details = slices.Concat(summaries("", v.AtRisk), doubts(v.Unproved), details, summaries("waived: ", v.Waived))
		if len(details) == 0 && r.Outcome.ExitCode() != 0 {
			details = slices.Clone(v.Notes) // such as a transcript that could not be written
		}
	}
	if s.Command == report.RemovableCommand && r.Report != nil {
		// The answer is about the linked worktrees. It says nothing about the repository itself.
		if r.Outcome.ExitCode() == 0 {
			label = "none kept"
		}
		if len(r.Report.Sites) == 0 && r.Outcome.ExitCode() == 0 {
			label = "no worktrees"
		}
		for _, site := range r.Report.Outermost() {
			details = append(details, "worktree "+site.Path+" can be removed")
		}
	}
	if len(details) > longestList {
		details = append(details[:longestList], fmt.Sprintf("and %d more", len(details)-longestList))
	}
	lead := reporttext.Span{Text: fmt.Sprintf("%-16s", label), Colour: standing.Colour()}
	if len(details) == 0 {
		p.Spans(lead, reporttext.Span{Text: s.title(r), Colour: reporttext.Bold})
		return
	}
	p.Spans(lead, reporttext.Span{Text: fmt.Sprintf("%-*s  ", width, s.title(r)), Colour: reporttext.Bold},
		reporttext.Span{Text: strings.Join(details, "; ")})
}

// ignoredLabel matches what follows the name in an item such as ".env (ignored, .env file)".
var ignoredLabel = lazy.Regexp(` \(ignored(, [^()]*)?\)$`)

// summaries says each reason in a few words, and adds up those that read alike. An ignored file is named,
// since a plain check would waive it.
func summaries(prefix string, reasons []verdict.Reason) []string {
	var all []string
	for _, r := range reasons {
		text := cmp.Or(r.Summary, string(r.Code))
		if r.Code == verdict.Ignored && len(r.Items) > 0 {
			text += ": " + words.Line(ignoredLabel().ReplaceAllString(r.Items[0], ""))
			if len(r.Items) > 1 {
				text += ", ..."
			}
		}
		all = append(all, text)
	}
	all = words.AddUp(all)
	for i := range all {
		all[i] = prefix + all[i]
	}
	return all
}

// doubts is like summaries, but says where in the repository each doubt lies: ".worktrees/a, .worktrees/b: locked".
func doubts(reasons []verdict.Reason) []string {
	var aboutClone []verdict.Reason
	var order []string
	places := map[string][]string{}
	for _, r := range reasons {
		if r.Site == "." {
			aboutClone = append(aboutClone, r)
			continue
		}
		text := cmp.Or(r.Summary, string(r.Code))
		if places[text] == nil {
			order = append(order, text)
		}
		if !slices.Contains(places[text], r.Site) {
			places[text] = append(places[text], r.Site)
		}
	}
	all := summaries("", aboutClone)
	for _, text := range order {
		all = append(all, words.Some(places[text])+": "+text)
	}
	return all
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
