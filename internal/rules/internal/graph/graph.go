// Package graph reads a range of commits from git once, and then walks it in memory.
//
// A range is what "git rev-list A ^B" lists: the commits that A reaches and B does not. A commit reaches
// itself and all its ancestors. The boundary of a range is the parents of its commits that lie outside it.
// In the drawings here, as in git's manual, parents are to the left of their children:
//
//	        E        fix
//	       /
//	  C---D---F      login
//	 /
//	A---B            origin/main
//
// The range "fix login ^origin/main" is C, D, E and F, and its boundary is A.
//
// [Ask] reads one range for all branches together. That fix has the commits C, D and E is then worked out
// by [Graph.Reach] without git, so the number of git processes does not grow with the number of branches.
package graph

import (
	"maps"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/probe"
)

// A Graph is a range of commits together with its boundary. A nil Graph has no commits.
type Graph struct {
	// commits are in the order in which git listed them, and index gives the position of each id.
	commits []parse.Commit
	index   map[string]int
	// from has the answers in which git listed the commits.
	from []probe.Answer
	// removed has the commits that were taken out of the range after git listed them.
	removed Set
	// sizes caches the results of [Graph.Size].
	sizes map[string]int
	// parents has the positions of each commit's parents. [Graph.Mark] fills it on its first call.
	parents [][]int
}

// New makes a Graph of the commits that git listed in the given answers.
func New(commits []parse.Commit, from ...probe.Answer) *Graph {
	g := &Graph{commits: commits, index: make(map[string]int, len(commits)), from: from, removed: Set{}, sizes: map[string]int{}}
	for i, c := range commits {
		g.index[c.ID] = i
	}
	return g
}

// Without returns a copy of the graph in which the given commits, and only those, are removed from the
// range.
func (g *Graph) Without(ids Set) *Graph {
	return &Graph{commits: g.commits, index: g.index, from: g.from, removed: maps.Clone(ids), sizes: map[string]int{}}
}

// OutsideParents returns the parents of the range's commits that are not in the range themselves. Unlike
// the boundary that git listed, it takes removed commits into account:
//
//	A---C---D---F
//
// If the range is C, D and F, the result is A. Once C is removed, the result is C.
func (g *Graph) OutsideParents() Set {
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

// Commit returns a commit that git listed, whether it is in the range or on the boundary. For any other id
// it returns the zero Commit.
func (g *Graph) Commit(id string) parse.Commit {
	if g != nil {
		if i, ok := g.index[id]; ok {
			return g.commits[i]
		}
	}
	return parse.Commit{}
}

// Has reports whether a commit is in the range. A commit on the boundary is not, and neither is a removed
// one.
func (g *Graph) Has(id string) bool {
	c := g.Commit(id)
	return c.ID != "" && !c.Boundary && !g.removed[id]
}

// Remove takes a commit out of the range.
func (g *Graph) Remove(id string) { g.removed[id] = true }

// Listed returns every commit that git listed, in git's order. That includes the boundary and the removed
// commits.
func (g *Graph) Listed() []parse.Commit { return g.commits }

// Position returns a commit's index in [Graph.Listed].
func (g *Graph) Position(id string) (int, bool) {
	i, ok := g.index[id]
	return i, ok
}

// Answers returns the answers in which git listed the range, so that a reason or a proof can cite them.
func (g *Graph) Answers() []probe.Answer {
	if g == nil {
		return nil
	}
	return g.from
}
