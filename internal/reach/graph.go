package reach

import (
	"fmt"
	"maps"
	"slices"

	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/parse"
	"github.com/converge-gate/converge-gate/probe"
)

// A set of object ids.
type set map[string]bool

func (s set) sorted() []string { return slices.Sorted(maps.Keys(s)) }

// span returns rev-list's input for the commits that from reaches and not does not.
func span(from, not set) []string {
	lines := from.sorted()
	for _, id := range not.sorted() {
		lines = append(lines, "^"+id)
	}
	return lines
}

// A graph is a range of commits and its boundary. The nil graph is empty.
type graph struct {
	commits []parse.Commit
	index   map[string]int
	from    []probe.Answer
	// removed marks the commits that were later shown to be elsewhere.
	removed set
	sizes   map[string]int
}

func newGraph(commits []parse.Commit, from ...probe.Answer) *graph {
	g := &graph{commits: commits, index: make(map[string]int, len(commits)), from: from, removed: set{}, sizes: map[string]int{}}
	for i, c := range commits {
		g.index[c.ID] = i
	}
	return g
}

// askRange returns the commits that from reaches and not does not, or nil if git refused.
func askRange(t *inquiry.Task, l *inquiry.Ledger, git inquiry.Git, objects string, from, not set) *graph {
	if len(from) == 0 {
		return newGraph(nil)
	}
	q := git.Question(probe.Commits, span(from, not)...)
	q.Objects = objects
	got := inquiry.Get(t, l, q, parse.Commits)
	if !got.OK {
		return nil
	}
	if len(got.Value) > 0 {
		return newGraph(got.Value, got.Answer)
	}
	// An empty list is also what a dead git prints. A count of zero is not.
	q.Op = probe.Count
	count := inquiry.Get(t, l, q, func(s string) (int, error) {
		n, err := parse.Number(s)
		if n != 0 {
			err = fmt.Errorf("it counts %d commits in a range that it listed as empty", n)
		}
		return n, err
	})
	if !count.OK {
		return nil
	}
	return newGraph(nil, got.Answer, count.Answer)
}

// without returns the range less some of its commits.
func (g *graph) without(ids set) *graph {
	return &graph{commits: g.commits, index: g.index, from: g.from, removed: maps.Clone(ids), sizes: map[string]int{}}
}

// edge returns the parents of the range's commits that lie outside it.
func (g *graph) edge() set {
	ids := set{}
	for _, c := range g.commits {
		for _, parent := range c.Parents {
			if g.has(c.ID) && !g.has(parent) {
				ids[parent] = true
			}
		}
	}
	return ids
}

// commit returns a commit of the range or of its boundary.
func (g *graph) commit(id string) parse.Commit {
	if g != nil {
		if i, ok := g.index[id]; ok {
			return g.commits[i]
		}
	}
	return parse.Commit{}
}

// has reports whether a commit is inside the range.
func (g *graph) has(id string) bool {
	c := g.commit(id)
	return c.ID != "" && !c.Boundary && !g.removed[id]
}

// visit calls fn for each commit of the range that start reaches and that is not
// in seen, first parents first, and adds it to seen. It stops if fn returns false.
func (g *graph) visit(start string, seen set, fn func(parse.Commit) bool) {
	for stack := []string{start}; len(stack) > 0; {
		id := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; seen[id] || !g.has(id) {
			continue
		}
		seen[id] = true
		c := g.commit(id)
		if fn != nil && !fn(c) {
			return
		}
		for _, parent := range slices.Backward(c.Parents) {
			stack = append(stack, parent)
		}
	}
}

// reach returns the commits of the range that any of the starts reaches.
func (g *graph) reach(starts ...string) set {
	seen := set{}
	for _, start := range starts {
		g.visit(start, seen, nil)
	}
	return seen
}

// first returns at most n of the commits that start reaches.
func (g *graph) first(start string, n int) []string {
	var ids []string
	g.visit(start, set{}, func(c parse.Commit) bool {
		ids = append(ids, c.ID)
		return len(ids) < n
	})
	return ids
}

// size counts the commits that start reaches. Many tips share one long line of
// history, so the count is remembered all along it.
func (g *graph) size(start string) int {
	var line []string
	id := start
	for g.has(id) && g.sizes[id] == 0 && len(g.commit(id).Parents) == 1 {
		line, id = append(line, id), g.commit(id).Parents[0]
	}
	if g.has(id) && g.sizes[id] == 0 {
		g.sizes[id] = len(g.reach(id))
	}
	for i, c := range line {
		g.sizes[c] = g.sizes[id] + len(line) - i
	}
	return g.sizes[start]
}

// reaches reports whether target is a parent of some commit that start reaches.
func (g *graph) reaches(start, target string) bool {
	found := false
	if g.commit(target).ID != "" {
		g.visit(start, set{}, func(c parse.Commit) bool {
			found = slices.Contains(c.Parents, target)
			return !found
		})
	}
	return found
}

// leadingTo returns the commits of the range that reach one of the marked ones.
func (g *graph) leadingTo(marked set) set {
	children := map[string][]string{}
	var queue []string
	for _, c := range g.commits {
		if !g.has(c.ID) {
			continue
		}
		for _, parent := range c.Parents {
			children[parent] = append(children[parent], c.ID)
		}
		if marked[c.ID] {
			queue = append(queue, c.ID)
		}
	}
	found := set{}
	for ; len(queue) > 0; queue = queue[1:] {
		if id := queue[0]; !found[id] {
			found[id], queue = true, append(queue, children[id]...)
		}
	}
	return found
}
