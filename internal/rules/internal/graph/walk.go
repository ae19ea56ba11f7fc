package graph

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
)

// Visit calls fn for each commit of the range that start reaches and that is not
// in seen, first parents first, and adds it to seen. It stops if fn returns false.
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

// Reach returns the commits of the range that any of the starts reaches.
func (g *Graph) Reach(starts ...string) Set {
	seen := Set{}
	for _, start := range starts {
		g.Visit(start, seen, nil)
	}
	return seen
}

// Marks has a mark for each [Graph.Position].
type Marks []bool

// Has reports whether a position is marked. One past the end is not.
func (m Marks) Has(position int) bool { return position < len(m) && m[position] }

// Mark marks the commits that [Graph.Reach] would return. It walks by position and
// builds no set, for a caller that asks about a long history for many starts.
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

// positions leaves out the commits that git did not list.
func (g *Graph) positions(ids []string) []int {
	var all []int
	for _, id := range ids {
		if i, listed := g.index[id]; listed {
			all = append(all, i)
		}
	}
	return all
}

// First returns at most n of the commits that start reaches.
func (g *Graph) First(start string, n int) []string {
	var ids []string
	g.Visit(start, Set{}, func(c parse.Commit) bool {
		ids = append(ids, c.ID)
		return len(ids) < n
	})
	return ids
}

// Size counts the commits that start reaches. Many tips share one long line of
// history, so the count is remembered all along it.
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

// Reaches reports whether target is a parent of some commit that start reaches.
func (g *Graph) Reaches(start, target string) bool {
	found := false
	if g.Commit(target).ID != "" {
		g.Visit(start, Set{}, func(c parse.Commit) bool {
			found = slices.Contains(c.Parents, target)
			return !found
		})
	}
	return found
}

// LeadingTo returns the commits of the range that reach one of the marked ones.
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
