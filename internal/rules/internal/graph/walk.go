package graph

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
)

// Visit walks from start through the range, depth first and first parents first. It adds each commit to
// seen and then calls fn, which may be nil. It does not go past a commit that is already in seen, and it
// ends when fn returns false.
//
//	  C---D
//	 /     \
//	A---B---M
//
// If the first parent of M is B, a walk from M visits M, B, A, D, C. If B is already in seen, it visits M,
// D, C, A. So several walks that share seen visit each commit only once.
func (g *Graph) Visit(start string, seen Set, fn func(parse.Commit) bool) {
	for stack := []string{start}; len(stack) > 0; {
		id := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if seen[id] || !g.Has(id) {
			continue
		}
		seen[id] = true
		c := g.Commit(id)
		if fn != nil && !fn(c) {
			return
		}
		for _, parent := range slices.Backward(c.Parents) {
			stack = append(stack, parent)
		}
	}
}

// Reach returns the commits of the range that at least one of the starts reaches, the starts included.
func (g *Graph) Reach(starts ...string) Set {
	seen := Set{}
	for _, start := range starts {
		g.Visit(start, seen, nil)
	}
	return seen
}

// Marks is a set of commits, stored as one flag for each [Graph.Position].
type Marks []bool

// Has reports whether the commit at a position is in the set. A position past the end is not.
func (m Marks) Has(position int) bool { return position < len(m) && m[position] }

// Mark returns the same commits as [Graph.Reach], as positions. It builds no map, so it is the faster one
// for a caller that walks a long history many times.
func (g *Graph) Mark(starts ...string) Marks {
	if g.parents == nil {
		g.parents = make([][]int, len(g.commits))
		for i, c := range g.commits {
			g.parents[i] = g.positions(c.Parents)
		}
	}
	reached := make(Marks, len(g.commits))
	for stack := g.positions(starts); len(stack) > 0; {
		i := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if !reached[i] && !g.commits[i].Boundary && !g.removed[g.commits[i].ID] {
			reached[i] = true
			stack = append(stack, g.parents[i]...)
		}
	}
	return reached
}

// positions returns the position of each commit, and leaves out the commits that git did not list.
func (g *Graph) positions(ids []string) []int {
	var all []int
	for _, id := range ids {
		if i, listed := g.index[id]; listed {
			all = append(all, i)
		}
	}
	return all
}

// First returns the first n commits that [Graph.Visit] meets from start, or fewer if there are no more.
func (g *Graph) First(start string, n int) []string {
	var ids []string
	g.Visit(start, Set{}, func(c parse.Commit) bool {
		ids = append(ids, c.ID)
		return len(ids) < n
	})
	return ids
}

// Size counts the commits of the range that start reaches. Many branches can sit on one long line of
// commits, so Size caches the count for every commit on that line:
//
//	  B
//	 / \
//	A---M---C---D
//
// For D, it follows single parents back to the merge M, and counts the 3 commits that M reaches by a walk.
// C then has 4 and D has 5, and a later call for C needs no walk.
func (g *Graph) Size(start string) int {
	var line []string
	id := start
	for g.Has(id) && g.sizes[id] == 0 && len(g.Commit(id).Parents) == 1 {
		line = append(line, id)
		id = g.Commit(id).Parents[0]
	}
	if g.Has(id) && g.sizes[id] == 0 {
		g.sizes[id] = len(g.Reach(id))
	}
	for i, c := range line {
		g.sizes[c] = g.sizes[id] + len(line) - i
	}
	return g.sizes[start]
}

// HasAncestor reports whether target is an ancestor of start, as far as the range shows. The target may be
// on the boundary, but start must be in the range, and a commit is not its own ancestor.
//
//	O---A---C---D
//
// If the range is C and D, then D has the ancestors C and A. O lies beyond the boundary, so the answer for
// O is false.
func (g *Graph) HasAncestor(start, target string) bool {
	found := false
	if g.Commit(target).ID != "" {
		g.Visit(start, Set{}, func(c parse.Commit) bool {
			found = slices.Contains(c.Parents, target)
			return !found
		})
	}
	return found
}

// LeadingTo returns the commits of the range that reach a marked commit: the marked commits and their
// descendants.
//
//	  C---D
//	 /
//	A---B
//
// If C is marked, the result is C and D. If A is marked, it is all four.
func (g *Graph) LeadingTo(marked Set) Set {
	children := map[string][]string{}
	var queue []string
	for _, c := range g.commits {
		if !g.Has(c.ID) {
			continue
		}
		for _, parent := range c.Parents {
			children[parent] = append(children[parent], c.ID)
		}
		if marked[c.ID] {
			queue = append(queue, c.ID)
		}
	}
	found := Set{}
	for ; len(queue) > 0; queue = queue[1:] {
		if id := queue[0]; !found[id] {
			found[id] = true
			queue = append(queue, children[id]...)
		}
	}
	return found
}
