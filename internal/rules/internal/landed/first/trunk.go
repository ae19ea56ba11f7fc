package first

import (
	"cmp"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// forks returns the default branch's commits that branches grew from and that pass the test, the oldest first.
func (c *comparison) forks(test func(id string) bool) []parse.Commit {
	var forks []parse.Commit
	for _, commit := range c.OffTargets.Listed() {
		if commit.Boundary && test(commit.ID) {
			forks = append(forks, commit)
		}
	}
	slices.SortFunc(forks, func(x, y parse.Commit) int { return cmp.Or(cmp.Compare(x.Time, y.Time), cmp.Compare(x.ID, y.ID)) })
	return forks
}

// findFloor takes the oldest base, if the clock can tell which that is.
func (c *comparison) findFloor() {
	bases := graph.Set{}
	for _, b := range c.branches {
		for _, id := range b.bases {
			bases[id] = true
		}
	}
	if all := c.forks(func(id string) bool { return bases[id] }); len(all) == 1 || len(all) > 1 && all[0].Time < all[1].Time {
		c.floor = graph.Set{all[0].ID: true}
	}
}

// stretches cuts the default branch above the floor into ranges that can be read
// side by side, at commits that branches grew from. Each range starts where the
// one before it stops, so together they cover it whatever its shape or its dates.
func (c *comparison) stretches() [][]string {
	const parts, fewestForks = 4, 8
	cuts := c.forks(func(string) bool { return true })
	cuts = cuts[1+slices.IndexFunc(cuts, func(fork parse.Commit) bool { return c.floor[fork.ID] }):]
	var ranges [][]string
	from := c.Targets
	for i := parts - 1; i > 0 && len(cuts) >= fewestForks; i-- {
		cut := graph.Set{cuts[i*len(cuts)/parts].ID: true}
		ranges = append(ranges, graph.Span(from, cut))
		from = cut
	}
	return append(ranges, graph.Span(from, c.floor))
}

// readTargetWrites finds what the default branch wrote to the branches' files.
func (c *comparison) readTargetWrites(t *inquiry.Task) {
	names := graph.Set{}
	for _, b := range c.branches {
		for name := range b.files {
			names[name] = true
		}
	}
	var questions []probe.Question
	files := probe.ListOf(names.Sorted()...)
	for _, lines := range c.stretches() {
		q := c.Git.Question(probe.Landings, lines...)
		q.Args = files
		questions = append(questions, q)
	}
	t.Prefetch(questions...)
	later := map[string][]write{}
	for _, q := range questions {
		for _, l := range inquiry.Get(t, c.Ledger, q, parse.Landings).Value {
			later[l.Path] = append(later[l.Path], write{Content: l.Content, commit: l.Commit})
		}
	}
	c.keep(func(b *branch) bool {
		for name, f := range b.files {
			f.later = later[name]
			if f.changed() && len(f.later) == 0 {
				return false
			}
		}
		return true
	})
}

// readTrunk reads the shape of the default branch, which is long, once and only when it is needed.
func (c *comparison) readTrunk(t *inquiry.Task) *graph.Graph {
	if c.trunk == nil {
		c.trunk = graph.New(inquiry.Get(t, c.Ledger, c.Git.Question(probe.History, graph.Span(c.Targets, c.floor)...), parse.History).Value)
	}
	return c.trunk
}

// orderWrites keeps only the writes that came after a branch's bases, in the order of history.
func (c *comparison) orderWrites(t *inquiry.Task) {
	trunk := c.readTrunk(t)
	before := map[string]graph.Set{}
	for _, b := range c.branches {
		key := string(probe.ListOf(b.bases...))
		if before[key] == nil {
			clear(before) // one set at a time: each can be as large as the history
			before[key] = trunk.Reach(b.bases...)
		}
		for _, f := range b.files {
			f.later = slices.DeleteFunc(slices.Clone(f.later), func(l write) bool { return !trunk.Has(l.commit) || before[key][l.commit] })
			for i := range f.later {
				f.later[i].order, _ = trunk.Position(f.later[i].commit)
			}
			slices.SortStableFunc(f.later, func(x, y write) int { return cmp.Compare(x.order, y.order) })
		}
	}
}
