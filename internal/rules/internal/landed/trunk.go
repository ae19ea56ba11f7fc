package landed

import (
	"cmp"
	"maps"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// trunk is the history of all the targets, down to a commit that every branch grew from.
type trunk struct {
	// history lists children before their parents.
	history *graph.Graph
	// span is git's input for the targets' commits in it.
	span []string
	// writes has what those commits wrote to each path that was asked about, the oldest first.
	writes map[string][]write
	// under marks the commits that each target reaches.
	under map[string]graph.Marks
	// parents has the parents of those commits, which include the one below the history.
	parents map[string]graph.Set
}

// A write is what one commit of a target did to a file.
type write struct {
	parse.Write
	commit string
	time   int64
	// position is the commit's in the history.
	position int
	// formerName marks a write to the path from which the branch renamed the file.
	formerName bool
}

// position is lower for a newer commit. A commit below the history comes last.
func (k *trunk) position(id string) int {
	if i, ok := k.history.Position(id); ok {
		return i
	}
	return len(k.history.Listed())
}

func (k *trunk) sortNewestFirst(ids []string) {
	slices.SortStableFunc(ids, func(x, y string) int { return cmp.Compare(k.position(x), k.position(y)) })
}

func sortOldestFirst(writes []write) {
	slices.SortStableFunc(writes, func(x, y write) int { return cmp.Compare(y.position, x.position) })
}

func (k *trunk) reachedBy(target string) graph.Marks {
	if k.under[target] == nil {
		k.under[target] = k.history.Mark(target)
	}
	return k.under[target]
}

// grewFrom reports whether a commit is among a target's ancestors.
func (k *trunk) grewFrom(target, commit string) bool {
	if k.parents[target] == nil {
		k.parents[target] = graph.Set{}
		for id := range k.history.Reach(target) {
			for _, parent := range k.history.Commit(id).Parents {
				k.parents[target][parent] = true
			}
		}
	}
	return k.parents[target][commit]
}

// readTrunk reads the shape of the history, and the targets' writes to the branches' paths.
func (c *comparison) readTrunk(t *inquiry.Task) {
	targets, bases, commits := graph.Set{}, map[string]int64{}, graph.Set{}
	for _, b := range c.branches {
		for _, id := range b.targets {
			targets[id] = true
		}
		for _, id := range b.bases {
			bases[id] = b.Range.Commit(id).Time
		}
		for _, id := range b.commits {
			commits[id] = true
		}
	}
	names := graph.Set{}
	for id := range commits {
		for _, w := range c.branches[0].writes[id] {
			names[w.Path] = true
		}
	}
	floor := graph.Floor(t, c.Ledger, c.Git, bases)
	c.trunk = trunk{span: graph.Span(targets, floor), writes: map[string][]write{}, under: map[string]graph.Marks{}, parents: map[string]graph.Set{}}
	// A base need not be on a target, and what it reaches came before the branch.
	tops := maps.Clone(targets)
	for id := range bases {
		tops[id] = true
	}
	history := c.Git.Question(probe.History, graph.Span(tops, floor)...)
	if len(names) > 0 {
		t.Prefetch(c.writesQuestion(names.Sorted()), history)
	}
	c.trunk.history = graph.New(inquiry.Get(t, c.Ledger, history, parse.History).Value)
	c.readWrites(t, names)
}

func (c *comparison) writesQuestion(names []string) probe.Question {
	q := c.Git.Question(probe.Changes, c.trunk.span...)
	q.Args = probe.ListOf(names...)
	return q
}

// readWrites reads what the targets wrote to those of the paths that were not yet asked about.
func (c *comparison) readWrites(t *inquiry.Task, names graph.Set) {
	var wanted []string
	for _, name := range names.Sorted() {
		if _, asked := c.trunk.writes[name]; !asked {
			wanted = append(wanted, name)
			c.trunk.writes[name] = nil
		}
	}
	if len(wanted) == 0 {
		return
	}
	for _, found := range inquiry.Get(t, c.Ledger, c.writesQuestion(wanted), parse.Changes).Value {
		w := write{Write: found.Write, commit: found.Commit, time: found.Time, position: c.trunk.position(found.Commit)}
		c.trunk.writes[found.Path] = append(c.trunk.writes[found.Path], w)
	}
	for _, name := range wanted {
		sortOldestFirst(c.trunk.writes[name])
	}
}
