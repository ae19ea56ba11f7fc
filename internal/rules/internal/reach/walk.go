package reach

import (
	"cmp"
	"maps"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/evidence"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

// ranges are the tips' commits that the walks found. Either is nil if git refused.
type ranges struct {
	// offDefault has those that no default branch reaches. It is also nil if there is no default branch.
	offDefault *graph.Graph
	// local has those that no evidence reaches.
	local *graph.Graph
}

// A walker holds the tips against the strong evidence.
type walker struct {
	*repository
	evidence *evidence.Evidence
	tips     []*Tip
}

// walk places the tips that strong evidence reaches, and finds the commits of the
// others. It takes two walks: one against the default branches, which places most
// tips and tells integrated from published, and one for what is left, against everything.
func walk(t *inquiry.Task, repo *repository, e *evidence.Evidence, tips []*Tip) ranges {
	w := &walker{repository: repo, evidence: e, tips: tips}
	offDefault := w.walkOffDefault(t)
	reachedBy, reached := map[string]string{}, graph.Set{}
	for _, id := range e.Commits.Sorted() {
		offDefault.Visit(id, reached, func(c parse.Commit) bool {
			reachedBy[c.ID] = e.Named[id]
			return true
		})
	}
	open := w.placeTips(offDefault, reachedBy)
	stop := maps.Clone(e.Commits)
	if offDefault != nil {
		maps.DeleteFunc(stop, func(id string, _ bool) bool { return e.Defaults[id] != "" || offDefault.Has(id) })
		rest := offDefault.Without(reached)
		// The first walk is the whole answer unless there is evidence that it did not meet.
		if len(stop) == 0 && len(w.bare.Refs) == 0 {
			return ranges{offDefault: offDefault, local: rest}
		}
		// Its boundary stands for the default branches.
		maps.Copy(stop, rest.Edge())
	}
	return ranges{offDefault: offDefault, local: w.walkLocal(t, open, stop)}
}

// placeTips places the tips that need no second walk, and returns the commits of the others.
func (w *walker) placeTips(offDefault *graph.Graph, reachedBy map[string]string) graph.Set {
	e, open := w.evidence, graph.Set{}
	inBare := map[string]string{}
	for _, ref := range w.bare.Refs {
		inBare[ref.ID] = cmp.Or(inBare[ref.ID], words.Name(ref.Name)+" in the bare repository "+words.Name(w.bare.Report.Path))
	}
	for _, tip := range w.tips {
		named := cmp.Or(inBare[tip.object.ID], e.Named[tip.object.ID], inBare[tip.ID], e.Named[tip.ID])
		switch {
		case e.Defaults[tip.ID] != "":
			tip.place(report.Integrated, e.Defaults[tip.ID])
		case offDefault != nil && w.walked(tip) && !offDefault.Has(tip.ID):
			tip.place(report.Integrated, w.evidence.DefaultBranches())
		case cmp.Or(named, reachedBy[tip.ID]) != "":
			tip.place(report.Published, cmp.Or(named, reachedBy[tip.ID]))
		case tip.object.Type == "commit":
			open[tip.ID] = true
		}
	}
	return open
}

// walked reports whether a tip takes part in the walk against the default branches.
func (w *walker) walked(tip *Tip) bool {
	listed := tip.Kind == report.BranchHolding || tip.Kind == report.DetachedHolding
	return tip.object.Type == "commit" && w.evidence.Defaults[tip.ID] == "" && (listed || w.evidence.Named[tip.ID] == "")
}

func (w *walker) walkOffDefault(t *inquiry.Task) *graph.Graph {
	defaults, from := w.evidence.DefaultCommits(), graph.Set{}
	if len(defaults) == 0 {
		return nil
	}
	for _, tip := range w.tips {
		if w.walked(tip) {
			from[tip.ID] = true
		}
	}
	return graph.Ask(t, w.common, w.git, "", from, defaults)
}

// walkLocal asks with the bare first, and without it if that fails.
func (w *walker) walkLocal(t *inquiry.Task, open, stop graph.Set) *graph.Graph {
	if len(w.bare.Refs) > 0 && len(open) > 0 {
		withBare, l := maps.Clone(stop), w.forest.Root.Ledger()
		for _, ref := range w.bare.Refs {
			if ref.Type == "commit" || ref.Type == "tag" {
				withBare[ref.ID] = true
			}
		}
		if g := graph.Ask(t, l, w.git, w.bare.Report.Path+"/objects", open, withBare); g != nil {
			w.common.Adopt(l)
			return g
		}
		w.bare.Distrust("it could not be asked: " + l.Reasons[0].Message)
	}
	return graph.Ask(t, w.common, w.git, "", open, stop)
}
