package plan

import (
	"cmp"
	"time"

	"github.com/converge-gate/converge-gate/internal/act/trash"
	"github.com/converge-gate/converge-gate/internal/rules/plan"
	"github.com/converge-gate/converge-gate/internal/view/render"
	"github.com/converge-gate/converge-gate/internal/words"
)

// Undo adds the plan of an undo to a page.
func Undo(p *render.Page, u *trash.Undo, now time.Time) {
	if u.Entry == "" {
		p.Wrap(render.Span{Text: "nothing to undo: ", Colour: render.Bold}, "  ", "the trash of "+u.Repository+" is empty")
		return
	}
	what := tally(count{len(u.Worktrees), "worktree"}, count{len(u.Branches), "branch"})
	p.Wrap(render.Span{Text: "brings back ", Colour: render.Green}, "  ",
		cmp.Or(what, "nothing")+" from "+u.Entry+", "+plan.Age(now.Sub(u.Time))+" ago, in "+u.Repository)
	for _, name := range u.Worktrees {
		row(p, "worktree", name)
	}
	for _, name := range u.Branches {
		row(p, "branch", name)
	}
	p.Paragraph("", "Disposable output is not brought back, and nothing is overwritten.")
}

// Undone adds what came of it.
func Undone(p *render.Page, u *trash.Undo) {
	if u.Entry == "" {
		return
	}
	outcome(p, "brought back", u.Results, "")
	if !trash.AllDone(u.Results) {
		p.Paragraph("", "The rest is still in the trash, and the same command tries again.")
	}
}

func size(entries []plan.Entry) string {
	var bytes int64
	for _, e := range entries {
		bytes += e.Bytes
	}
	return render.Bytes(bytes)
}

// Trash adds what a trash holds to a page.
func Trash(p *render.Page, l trash.Listing, now time.Time) {
	if len(l.Entries) == 0 {
		p.Paragraph("", "the trash of "+l.Repository+" is empty")
		return
	}
	p.Wrap(render.Span{Text: size(l.Entries) + " ", Colour: render.Bold}, "  ", "in "+words.Count(len(l.Entries), "entry")+", in the trash of "+l.Repository)
	entries(p, l.Entries, now)
}

func entries(p *render.Page, all []plan.Entry, now time.Time) {
	for _, e := range all {
		p.Line("")
		about := "  " + render.Bytes(e.Bytes)
		if !e.Time.IsZero() {
			about += ", " + plan.Age(now.Sub(e.Time)) + " ago"
		}
		p.Spans(render.Span{Text: e.ID, Colour: render.Bold}, render.Span{Text: about})
		if len(e.Worktrees) > 0 {
			row(p, "worktrees", some(e.Worktrees))
		}
		if len(e.Branches) > 0 {
			row(p, "branches", some(e.Branches))
		}
		for _, held := range e.Holds {
			row(p, "only here", held)
		}
		if len(e.Holds) == 0 {
			row(p, "only here", "nothing but output and reflogs")
		}
	}
}

// Emptying adds the plan to empty a trash to a page.
func Emptying(p *render.Page, e *trash.Emptying, now time.Time) {
	if len(e.Entries) == 0 {
		p.Wrap(render.Span{Text: "nothing to delete ", Colour: render.Bold}, "  ", "in the trash of "+e.Repository)
	} else {
		p.Wrap(render.Span{Text: "frees " + size(e.Entries) + ": ", Colour: render.Red}, "  ",
			words.Count(len(e.Entries), "entry")+" would be deleted for good from the trash of "+e.Repository)
	}
	entries(p, e.Entries, now)
	if len(e.PassedOver) > 0 {
		p.Heading("Stays, unless you name it: converge-gate trash empty ID")
	}
	for _, entry := range e.PassedOver {
		p.Wrap(render.Span{Text: "  " + entry.ID + ": "}, "    ", entry.Guard)
	}
}

// Emptied adds what came of it.
func Emptied(p *render.Page, e *trash.Emptying) {
	if len(e.Results) > 0 {
		outcome(p, "deleted", e.Results, "")
	}
}
