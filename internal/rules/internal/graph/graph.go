// Package graph holds ranges of commits, and walks them without asking git again.
//
// A range is what "git rev-list A ^B" lists: the commits that A reaches and B does
// not. Its boundary is their parents that lie outside it. [Ask] reads a range once,
// for all tips together. What each tip reaches is then worked out in memory, so the
// number of git processes does not grow with the number of tips.
package graph

import (
	"maps"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/probe"
)

// A Graph is a range of commits and its boundary. The nil graph is empty.
type Graph struct {
	commits []parse.Commit
	index   map[string]int
	from    []probe.Answer
	// removed marks the commits that were later shown to be elsewhere.
	removed Set
	sizes   map[string]int
	// parents has the positions of each commit's parents, once they were needed.
	parents [][]int
}

// New returns the range that git listed in the given answers.
func New(commits []parse.Commit, from ...probe.Answer) *Graph {
	g := &Graph{commits: commits, index: make(map[string]int, len(commits)), from: from, removed: Set{}, sizes: map[string]int{}}
	for i, c := range commits {
		g.index[c.ID] = i
	}
	return g
}

// Without returns the range less some of its commits.
func (g *Graph) Without(ids Set) *Graph {
	return &Graph{commits: g.commits, index: g.index, from: g.from, removed: maps.Clone(ids), sizes: map[string]int{}}
}

// Edge returns the parents of the range's commits that lie outside it.
func (g *Graph) Edge() Set {
	ids := Set{}
	for _, c := range g.commits {
		for _, parent := range c.Parents {
			if g.Has(c.ID) && !g.Has(parent) {
				ids[parent] = true
			}
		}
	}
	return ids
}

// Commit returns a commit of the range or of its boundary.
func (g *Graph) Commit(id string) parse.Commit {
	if g != nil {
		if i, ok := g.index[id]; ok {
			return g.commits[i]
		}
	}
	return parse.Commit{}
}

// Has reports whether a commit is inside the range.
func (g *Graph) Has(id string) bool {
	c := g.Commit(id)
	return c.ID != "" && !c.Boundary && !g.removed[id]
}

// Remove takes a commit out of the range.
func (g *Graph) Remove(id string) { g.removed[id] = true }

// Listed returns all that git listed, in its order: the boundary and removed commits too.
func (g *Graph) Listed() []parse.Commit { return g.commits }

// Position returns a commit's index in [Graph.Listed].
func (g *Graph) Position(id string) (int, bool) {
	i, ok := g.index[id]
	return i, ok
}

// Answers returns the answers that the range rests on.
func (g *Graph) Answers() []probe.Answer {
	if g == nil {
		return nil
	}
	return g.from
}
