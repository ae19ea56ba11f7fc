package survey

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/dirt"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
)

// askTrees asks about the files of each working tree, and about the submodules of the trees in scope.
func (s *Result) askTrees(t *inquiry.Task, trees []*forest.Site, in Scope) {
	inquiry.Each(t, trees, func(t *inquiry.Task, site *forest.Site) {
		s.askFiles(t, site)
		nested := s.takeNestedClones(t, site)
		if in.Covers(site) {
			s.askSubmodules(t, site, append(forest.Submodules(t, site, s.Files[site].Submodules), nested...))
		}
	})
	if in.Shared {
		s.Forest.CheckAnnex(t)
	}
}

func (s *Result) askFiles(t *inquiry.Task, site *forest.Site) {
	if site.Tree {
		s.Files[site] = dirt.Ask(t, s.Forest, site, s.Options.Files)
	} else {
		s.Files[site] = dirt.Staged(t, s.Forest, site) // With no working tree, only the index can have work.
	}
}

// takeNestedClones removes the independent clones from a working tree's stray directories, and
// returns them. A clone at vendor/lib is then surveyed like a submodule, and gets no verdict of its own.
func (s *Result) takeNestedClones(t *inquiry.Task, site *forest.Site) []forest.Clone {
	files := s.Files[site]
	clones, others := s.Forest.NestedClones(t, site, files.Strays)
	files.Strays = others
	for _, c := range clones {
		rel, _ := paths.Rel(site.Path, c.Common)
		files.Inventory.Spares = append(files.Inventory.Spares, rel+"/")
	}
	slices.Sort(files.Inventory.Spares)
	s.Files[site] = files
	return clones
}

// admitStrays makes a site of each stray directory in the working trees. A stray looks
// like a worktree but git does not know it, such as a copy of one that was made with cp.
func (s *Result) admitStrays(t *inquiry.Task, trees []*forest.Site) {
	var strays []forest.Stray
	for _, site := range trees {
		strays = append(strays, s.Files[site].Strays...)
	}
	s.Forest.Admit(t, strays)
}

func (s *Result) askSubmodules(t *inquiry.Task, site *forest.Site, clones []forest.Clone) {
	if len(clones) == 0 {
		return
	}
	results := make([]*Result, len(clones))
	var asks []func(*inquiry.Task)
	for i, c := range clones {
		asks = append(asks, func(t *inquiry.Task) {
			results[i] = s.AskInner(t, &inquiry.Ledger{Site: site.Found.Site, Submodule: c.Label}, c)
		})
	}
	t.Together(asks...)
	s.Submodules[site] = results
}
