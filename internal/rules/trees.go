package rules

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/dirt"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/report"
)

// askTrees asks about the files of each working tree, and about the submodules of those in scope.
func (r *reading) askTrees(t *inquiry.Task, s *survey, trees []*forest.Site, in scope, outer []string) {
	inquiry.Each(t, trees, func(t *inquiry.Task, site *forest.Site) {
		r.askFiles(t, s, site)
		nested := r.takeNestedClones(t, s, site)
		if in.covers(site) {
			r.askSubmodules(t, s, site, append(forest.Submodules(t, site, s.files[site].Submodules), nested...), outer)
		}
	})
	if in.shared {
		s.forest.CheckAnnex(t)
	}
}

// takeNestedClones takes the independent clones out of a working tree's strays.
func (r *reading) takeNestedClones(t *inquiry.Task, s *survey, site *forest.Site) []forest.Clone {
	files := s.files[site]
	clones, others := s.forest.NestedClones(t, site, files.Strays)
	files.Strays = others
	for _, c := range clones {
		rel, _ := paths.Rel(site.Path, c.Common)
		files.Inventory.Spares = append(files.Inventory.Spares, rel+"/")
	}
	slices.Sort(files.Inventory.Spares)
	s.files[site] = files
	return clones
}

// admitStrays makes a site of each directory that the working trees hold and cannot answer for.
func (r *reading) admitStrays(t *inquiry.Task, s *survey, trees []*forest.Site, _ scope, _ []string) {
	var strays []forest.Stray
	for _, site := range trees {
		strays = append(strays, s.files[site].Strays...)
	}
	s.forest.Admit(t, strays)
}

func (r *reading) askFiles(t *inquiry.Task, s *survey, site *forest.Site) {
	if !site.Tree {
		s.files[site] = dirt.Staged(t, s.forest, site)
		return
	}
	options := dirt.Options{
		Disposable: r.settings.Disposable, ByFlag: r.Flags.Disposable, Precious: r.settings.Precious, Deep: r.Deep, Strict: r.Strict,
	}
	if r.Command == report.WorktreeCommand {
		options.Start = r.start
	}
	if r.config != nil {
		options.ConfigFile = r.configPath
	}
	s.files[site] = dirt.Ask(t, s.forest, site, options)
}

func (r *reading) askSubmodules(t *inquiry.Task, s *survey, site *forest.Site, clones []forest.Clone, outer []string) {
	if len(clones) == 0 {
		return
	}
	if outer == nil {
		outer = r.directories()
	}
	surveys := make([]*survey, len(clones))
	var asks []func(*inquiry.Task)
	for i, c := range clones {
		asks = append(asks, func(t *inquiry.Task) {
			l := &inquiry.Ledger{Site: site.Found.Site, Submodule: c.Label}
			if !c.Configure(t, l) {
				surveys[i] = &survey{unopened: l.Reasons}
				return
			}
			surveys[i] = r.survey(t, forest.Find(t, c, s.forest.Layout), scope{covers: everything, shared: true}, outer)
		})
	}
	t.Together(asks...)
	s.submodules[site] = surveys
}
