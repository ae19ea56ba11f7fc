package reach

import (
	"cmp"
	"maps"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/evidence"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

// ranges has the commits of the tips that the two walks found. A range is nil if git failed.
type ranges struct {
	// notOnDefault has the commits that no default branch reaches. It is also nil if there is no default
	// branch.
	notOnDefault *graph.Graph
	// local has the commits that no evidence reaches, and that may therefore exist only here.
	local *graph.Graph
}

// A walker compares the tips with the strong evidence.
type walker struct {
	*repository
	evidence *evidence.Evidence
	tips     []*Tip
}

// walk marks the tips that strong evidence reaches as safe, and finds the commits of the other tips.
//
//	        F      origin/next
//	       /
//	  C---D---E    login is at E, and origin/login at C
//	 /
//	A---B          origin/main
//
// The first walk is "login ^origin/main", and gives C, D and E. A tip that is not in that range is
// integrated. The range contains origin/login, so C is known to be pushed without asking git again. That
// leaves D and E.
//
// The first walk never met origin/next, which may reach some of what is left. So the second walk is "login
// ^origin/next ^C", and gives only E. If tags are left too, the second walk stops at all the evidence.
func walk(t *inquiry.Task, repo *repository, e *evidence.Evidence, tips []*Tip) ranges {
	w := &walker{repository: repo, evidence: e, tips: tips}
	notOnDefault := w.walkNotOnDefault(t)
	reachedBy, reached := map[string]string{}, graph.Set{}
	for _, id := range e.Commits.Sorted() {
		notOnDefault.Visit(id, reached, func(c parse.Commit) bool {
			reachedBy[c.ID] = e.Named[id]
			return true
		})
	}
	open := w.markSafeTips(notOnDefault, reachedBy)
	stop := maps.Clone(e.Commits)
	if notOnDefault != nil && !slices.ContainsFunc(open.Sorted(), func(id string) bool { return !notOnDefault.Has(id) }) {
		maps.DeleteFunc(stop, func(id string, _ bool) bool { return e.Defaults[id] != "" || notOnDefault.Has(id) })
		rest := notOnDefault.Without(reached)
		// If the first walk met all the evidence, no second walk is needed.
		if len(stop) == 0 && len(w.bare.Refs) == 0 {
			return ranges{notOnDefault: notOnDefault, local: rest}
		}
		// The second walk stops where the remaining commits end. That replaces the default branches and the
		// evidence that the first walk met.
		maps.Copy(stop, rest.OutsideParents())
	}
	return ranges{notOnDefault: notOnDefault, local: w.walkLocal(t, open, stop)}
}

// markSafeTips marks the tips that are known to be safe after the first walk, and returns the commits of
// the others.
func (w *walker) markSafeTips(notOnDefault *graph.Graph, reachedBy map[string]string) graph.Set {
	e, open := w.evidence, graph.Set{}
	inBare := map[string]string{}
	for _, ref := range w.bare.Refs {
		inBare[ref.ID] = cmp.Or(inBare[ref.ID], words.Name(ref.Name)+" in the bare repository "+words.Name(w.bare.Report.Path))
	}
	for _, tip := range w.tips {
		named := cmp.Or(inBare[tip.object.ID], e.Named[tip.object.ID], inBare[tip.ID], e.Named[tip.ID])
		switch {
		case e.Defaults[tip.ID] != "":
			tip.markElsewhere(report.Integrated, e.Defaults[tip.ID])
		case notOnDefault != nil && w.inFirstWalk(tip) && !notOnDefault.Has(tip.ID):
			tip.markElsewhere(report.Integrated, w.evidence.DefaultBranches())
		case cmp.Or(named, reachedBy[tip.ID]) != "":
			tip.markElsewhere(report.Published, cmp.Or(named, reachedBy[tip.ID]))
		case tip.object.Type == "commit":
			open[tip.ID] = true
		}
	}
	return open
}

// inFirstWalk reports whether a tip takes part in the walk against the default branches. A pushed branch
// or HEAD does, because the report says whether it is integrated. Another ref that the evidence names directly
// does not. Nor does a tag: an old one would make both walks go through the whole history.
func (w *walker) inFirstWalk(tip *Tip) bool {
	listed := tip.Kind == report.BranchHolding || tip.Kind == report.DetachedHolding
	return tip.object.Type == "commit" && w.evidence.Defaults[tip.ID] == "" && (listed || w.evidence.Named[tip.ID] == "" && !tip.IsTag())
}

func (w *walker) walkNotOnDefault(t *inquiry.Task) *graph.Graph {
	defaults, from := w.evidence.DefaultCommits(), graph.Set{}
	if len(defaults) == 0 {
		return nil
	}
	for _, tip := range w.tips {
		if w.inFirstWalk(tip) {
			from[tip.ID] = true
		}
	}
	return graph.Ask(t, w.common, w.git, "", from, defaults)
}

// walkLocal makes the second walk. The refs of the sibling bare repository stop it too, for which git must
// read that repository's objects. If that fails, the bare repository is distrusted and the walk is made
// without it.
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
