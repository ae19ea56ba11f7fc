package reach

import (
	"cmp"
	"maps"

	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/parse"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

// walk finds the commits that no strong evidence reaches, in two walks: one
// against the default branches, which settles most tips and tells integrated
// from published, and one for what is left, against everything.
func (r *Result) walk(t *inquiry.Task) bool {
	e := &r.evidence
	r.offDefault = r.walkOffDefault(t)
	reachedBy := map[string]string{}
	open, stop, seen := set{}, maps.Clone(e.commits), set{}
	if r.offDefault != nil {
		for _, id := range e.commits.sorted() {
			r.offDefault.visit(id, seen, func(c parse.Commit) bool {
				reachedBy[c.ID] = e.named[id]
				return true
			})
		}
		maps.DeleteFunc(stop, func(id string, _ bool) bool { return e.defaults[id] != "" || r.offDefault.has(id) })
	}
	inBare := map[string]string{}
	for _, ref := range e.bare {
		inBare[ref.ID] = cmp.Or(inBare[ref.ID], words.Name(ref.Name)+" in the bare repository "+words.Name(r.Bare.Path))
	}
	for _, tip := range r.all {
		named := cmp.Or(inBare[tip.object.ID], e.named[tip.object.ID], inBare[tip.ID], e.named[tip.ID])
		switch {
		case e.defaults[tip.ID] != "":
			tip.place(report.Integrated, e.defaults[tip.ID])
		case r.offDefault != nil && r.walked(tip) && !r.offDefault.has(tip.ID):
			tip.place(report.Integrated, r.defaultBranches())
		case cmp.Or(named, reachedBy[tip.ID]) != "":
			tip.place(report.Published, cmp.Or(named, reachedBy[tip.ID]))
		case tip.object.Type == "commit":
			open[tip.ID] = true
		}
	}
	if r.offDefault != nil {
		// The first walk is the whole answer unless there is evidence that it did not meet.
		if len(stop) == 0 && len(e.bare) == 0 {
			r.local = r.offDefault.without(seen)
			return true
		}
		// Its boundary stands for the default branches.
		maps.Copy(stop, r.offDefault.without(seen).edge())
	}
	r.local = r.walkLocal(t, open, stop)
	return r.local != nil
}

// walked reports whether a tip takes part in the walk against the default branches.
func (r *Result) walked(tip *Tip) bool {
	listed := tip.Kind == report.BranchHolding || tip.Kind == report.DetachedHolding
	return tip.object.Type == "commit" && r.evidence.defaults[tip.ID] == "" && (listed || r.evidence.named[tip.ID] == "")
}

func (r *Result) walkOffDefault(t *inquiry.Task) *graph {
	defaults, from := r.defaultCommits(), set{}
	if len(defaults) == 0 {
		return nil
	}
	for _, tip := range r.all {
		if r.walked(tip) {
			from[tip.ID] = true
		}
	}
	return askRange(t, r.common, r.git, "", from, defaults)
}

func (r *Result) defaultCommits() set {
	ids := set{}
	for id := range r.evidence.defaults {
		ids[id] = true
	}
	return ids
}

func (r *Result) defaultBranches() string {
	names := ""
	for _, id := range r.defaultCommits().sorted() {
		if names != "" {
			names += " or "
		}
		names += r.evidence.defaults[id]
	}
	return names
}

// walkLocal asks with the bare first, and without it if that fails.
func (r *Result) walkLocal(t *inquiry.Task, open, stop set) *graph {
	if len(r.evidence.bare) > 0 && len(open) > 0 {
		withBare, l := maps.Clone(stop), r.forest.Root.Ledger()
		for _, ref := range r.evidence.bare {
			if ref.Type == "commit" || ref.Type == "tag" {
				withBare[ref.ID] = true
			}
		}
		if g := askRange(t, l, r.git, r.Bare.Path+"/objects", open, withBare); g != nil {
			r.common.Adopt(l)
			return g
		}
		r.distrustBare("it could not be asked: " + l.Reasons[0].Message)
	}
	return askRange(t, r.common, r.git, "", open, stop)
}

func (tip *Tip) place(d report.Disposition, restsOn string) {
	tip.Disposition, tip.restsOn = d, restsOn
}
