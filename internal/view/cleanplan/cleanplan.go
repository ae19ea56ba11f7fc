// Package cleanplan lays out, as text, the plans and the results of clean, undo and trash empty, and the
// output of trash list.
//
// A plan of clean starts with what will be removed and how much space that frees. Then comes what
// moves to the trash, and then what stays, each on a line with the reason.
package cleanplan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/act/clean"
	"github.com/converge-gate/converge-gate/internal/rules/plan"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/internal/words"
)

// Summary counts what the jobs would remove, such as "2 worktrees and 1 branch".
func Summary(jobs ...*clean.Job) string {
	var worktrees, branches, artifacts, expired int
	for _, j := range jobs {
		worktrees += len(j.Plan.Worktrees)
		branches += len(j.Plan.Branches)
		artifacts += len(j.Plan.Artifacts)
		expired += len(j.Plan.Expired)
	}
	return tally(count{worktrees, "worktree"}, count{branches, "branch"}, count{artifacts, "disposable directory"}, count{expired, "old trash entry"})
}

type count struct {
	n    int
	noun string
}

func tally(counts ...count) string {
	var parts []string
	for _, c := range counts {
		if c.n > 0 {
			parts = append(parts, words.Count(c.n, c.noun))
		}
	}
	if len(parts) < 2 {
		return strings.Join(parts, "")
	}
	return strings.Join(parts[:len(parts)-1], ", ") + " and " + parts[len(parts)-1]
}

// Clean adds the plans of some repositories to a page.
func Clean(p *reporttext.Page, jobs []*clean.Job, now time.Time) {
	if len(jobs) > 1 {
		var frees int64
		for _, j := range jobs {
			frees += j.Plan.Frees
		}
		headline(p, Summary(jobs...), frees, "in "+words.Count(len(jobs), "repository"))
	}
	for _, j := range jobs {
		quiet := j.Plan.Empty() && len(j.Plan.Stays) == 0 && j.Sound() && (j.Fetch == nil || j.Fetch.Entry == "")
		if len(jobs) > 1 && quiet {
			continue
		}
		if len(jobs) > 1 {
			p.Line("")
		}
		headline(p, Summary(j), j.Plan.Frees, "in "+j.Repository)
		addRemovals(p, j.Plan)
		addMovesToTrash(p, j.Plan)
		addStays(p, j.Plan)
		addFetchNotes(p, j, now)
	}
}

func headline(p *reporttext.Page, what string, frees int64, where string) {
	if what == "" {
		p.Wrap(reporttext.Span{Text: "nothing to remove ", Colour: reporttext.Bold}, "  ", where)
		return
	}
	p.Wrap(reporttext.Span{Text: "frees " + reporttext.Bytes(frees) + ": ", Colour: reporttext.Green}, "  ", what+" can go, "+where)
}

func sizedRow(p *reporttext.Page, bytes int64, text string) { row(p, reporttext.Bytes(bytes), text) }

func row(p *reporttext.Page, lead, text string) {
	p.Wrap(reporttext.Span{Text: fmt.Sprintf("%10s  ", lead)}, strings.Repeat(" ", 14), text)
}

func addRemovals(p *reporttext.Page, all *plan.Plan) {
	if all.Empty() {
		return
	}
	p.Heading("Goes")
	var disposable []string
	for _, w := range slices.Backward(all.Worktrees) {
		name := w.Site
		if w.Branch != "" {
			name += " (" + w.Branch + ")"
		}
		sizedRow(p, w.Frees, name+": "+w.Why)
		disposable = append(disposable, w.Disposable...)
	}
	for _, a := range all.Artifacts {
		sizedRow(p, a.Frees, a.Site+"/"+a.Path)
		if a.Remake != "" {
			p.Line(strings.Repeat(" ", 14) + "to make it again: " + a.Remake)
		}
		disposable = append(disposable, a.Path)
	}
	for _, e := range all.Expired {
		sizedRow(p, e.Bytes, "the trash entry "+e.ID+": it holds nothing that is only here")
	}
	for _, b := range all.Branches {
		row(p, "branch", b.Name+": "+b.Why)
	}
	slices.Sort(disposable)
	disposable = slices.Compact(disposable)
	if len(disposable) > 0 {
		p.Paragraph("  ", "Disposable output goes for good, with any edit inside it: "+joinFirstNames(disposable)+".")
	}
}

// joinFirstNames joins the first eight names and counts the rest. It does not quote them, so they must
// already be printable.
func joinFirstNames(names []string) string {
	const most = 8
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

func addMovesToTrash(p *reporttext.Page, all *plan.Plan) {
	if len(all.Worktrees)+len(all.Branches) == 0 {
		return
	}
	p.Heading("Moves to the trash (" + reporttext.Bytes(all.ToTrash) + "), from where converge-gate undo brings it back")
	said := map[string]bool{}
	for _, w := range slices.Backward(all.Worktrees) {
		if len(w.Trash) > 0 {
			sizedRow(p, w.ToTrash, w.Site+": "+strings.Join(w.Trash, "; "))
		}
		for _, line := range w.Trash {
			said[line] = true
		}
	}
	for _, b := range all.Branches {
		if len(b.Trash) > 0 && !said[b.Trash[0]] {
			row(p, "branch", b.Name+": "+strings.Join(b.Trash, "; "))
		}
	}
	p.Paragraph("  ", "The git directory of each worktree, and the reflog and config of each branch.")
}

func addStays(p *reporttext.Page, all *plan.Plan) {
	if len(all.Doubts) > 0 {
		p.Heading("Could not tell, so everything stays")
	}
	for _, doubt := range all.Doubts {
		p.Paragraph("  ", doubt)
	}
	if len(all.Stays) > 0 {
		p.Heading("Stays")
	}
	for _, stay := range all.Stays {
		p.Wrap(reporttext.Span{Text: "  " + title(stay.Kind, stay.Name) + ": "}, "    ", stay.Why)
	}
}

func title(kind plan.Kind, name string) string {
	switch kind {
	case plan.BranchKind:
		return "branch " + name
	case plan.EntryKind:
		return strings.TrimSpace("the trash entry " + name)
	}
	return name
}

// addFetchNotes says how up to date the plan is: when the last fetch was, or what happened during --fetch.
func addFetchNotes(p *reporttext.Page, j *clean.Job, now time.Time) {
	var lines []string
	switch {
	case j.Fetch != nil:
		for _, failure := range j.Fetch.Failures {
			lines = append(lines, "Could not fetch, so the plan rests on the fetch before: "+failure)
		}
		if j.Fetch.Entry != "" {
			lines = append(lines, "The fetch pruned the last name of some commits, which the trash entry "+j.Fetch.Entry+" keeps: "+joinFirstNames(j.Fetch.Pinned)+".")
		}
	case len(j.Plan.Doubts) > 0:
	case j.Plan.LastFetch == nil:
		lines = append(lines, "There is no record of a fetch. With --fetch, clean sees what has landed by now.")
	default:
		lines = append(lines, "The last fetch was "+plan.Age(now.Sub(*j.Plan.LastFetch))+" ago. With --fetch, clean sees what has landed since.")
	}
	if len(lines) > 0 {
		p.Line("")
	}
	for _, line := range lines {
		p.Paragraph("", line)
	}
}
