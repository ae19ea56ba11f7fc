package rules

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/plan"
	"github.com/converge-gate/converge-gate/probe"
)

// keepWhatIsNeeded keeps the sites that git itself, or a site that stays, cannot do without.
// Each one that it keeps may need more, so it goes in rounds.
func (c *cleaner) keepWhatIsNeeded(t *inquiry.Task) {
	f := c.forest
	used := []string{f.Common + "/hooks", f.Common + "/objects/info/alternates"}
	if hooks := f.Config.Value.FromFiles().Get("core", "", "hookspath"); hooks != "" {
		if hooks[0] != '~' {
			hooks = paths.From(f.Dir, hooks)
		}
		used = append(used, hooks)
	}
	inquiry.Each(t, used, func(t *inquiry.Task, name string) {
		c.keepLedInto(t, c.ledger.About(probe.Mentions, name), "git uses it, through ")
	})

	var trees []string
	for _, site := range f.Sites {
		if site.Tree {
			trees = append(trees, site.Path)
		}
	}
	searched := map[*forest.Site]bool{}
	for {
		c.keepHolders()
		round := slices.DeleteFunc(c.keptTrees(), func(site *forest.Site) bool { return searched[site] })
		if len(round) == 0 {
			break
		}
		inquiry.Each(t, round, func(t *inquiry.Task, site *forest.Site) {
			searched[site] = true
			c.keepLedInto(t, c.ledger.About(probe.Links, site.Path, trees...), "a symlink that stays leads into it: ")
		})
	}
	for _, w := range c.candidates {
		c.noteNested(w)
	}
}

func (c *cleaner) keptTrees() []*forest.Site {
	var kept []*forest.Site
	if c.forest.Root.Tree {
		kept = append(kept, c.forest.Root)
	}
	for _, w := range c.candidates {
		if w.site.Tree && !w.goes() {
			kept = append(kept, w.site)
		}
	}
	return kept
}

// keepLedInto asks a question about every directory that may still go.
func (c *cleaner) keepLedInto(t *inquiry.Task, q probe.Question, why string) {
	var dirs []string
	for _, w := range c.candidates {
		if w.goes() && w.site.Tree {
			dirs = append(dirs, w.Dir)
		}
		for _, a := range w.artifacts {
			// A worktree's links into its own output are mended when that is made again.
			if q.Path != w.site.Path {
				dirs = append(dirs, a.Dir)
			}
		}
	}
	if len(dirs) == 0 {
		return
	}
	q.Input = string(probe.ListOf(dirs...))
	for pair := range slices.Chunk(inquiry.Get(t, c.ledger, q, listing.Parse).Value, 2) {
		dir, from := pair[0].Text, pair[len(pair)-1].Text
		for _, w := range c.candidates {
			if w.site.Path == dir {
				w.keep(why + c.forest.Name(from))
			}
			w.artifacts = slices.DeleteFunc(w.artifacts, func(a plan.Artifact) bool { return a.Dir == dir })
		}
	}
}

// inside returns the sites in a worktree's directory.
func (c *cleaner) inside(w *candidate) []*candidate {
	return slices.DeleteFunc(slices.Clone(c.candidates), func(other *candidate) bool {
		return other == w || !w.site.Tree || !paths.Within(w.site.Path, other.site.Path)
	})
}

// keepHolders keeps each site that has a kept one inside. The innermost come first, so one pass is enough.
func (c *cleaner) keepHolders() {
	for _, w := range c.candidates {
		if !w.goes() {
			continue
		}
		for _, inner := range c.inside(w) {
			if !inner.goes() && !isMere(c.found, inner.site) {
				w.keep("it holds " + inner.site.Found.Site + ", which stays")
			}
		}
	}
}

func (c *cleaner) noteNested(w *candidate) {
	for _, inner := range c.inside(w) {
		if inner.site.Tree {
			rel, _ := paths.Rel(w.site.Path, inner.site.Path)
			w.Nested = append(w.Nested, rel)
		}
	}
}
