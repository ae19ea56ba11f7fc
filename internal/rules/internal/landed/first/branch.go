package first

import (
	"cmp"
	"maps"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
)

// longestBranch is the most commits that a branch may have to be compared by content.
const longestBranch = 1000

// A branch is a line of commits that may have landed on the default branch under other ids.
type branch struct {
	tip string
	// head is the tip, less any trailing merges that wrote nothing.
	head    string
	commits []string
	// bases are the default branch's commits that it grew from, the newest first.
	bases []string
	// merges is set unless the commits form one line.
	merges bool
	files  map[string]*file
}

func (b *branch) sortedFiles() []*file {
	files := make([]*file, 0, len(b.files))
	for _, name := range slices.Sorted(maps.Keys(b.files)) {
		files = append(files, b.files[name])
	}
	return files
}

// outline finds a branch's commits and bases, and reports whether anything can have landed since.
func (c *comparison) outline(b *branch) bool {
	g := c.OffTargets
	b.commits = g.First(b.head, longestBranch+1)
	bases := graph.Set{}
	for _, id := range b.commits {
		for _, parent := range g.Commit(id).Parents {
			if !g.Has(parent) {
				bases[parent] = true
			}
		}
	}
	b.bases = bases.Sorted()
	slices.SortStableFunc(b.bases, func(x, y string) int { return cmp.Compare(g.Commit(y).Time, g.Commit(x).Time) })
	atTip := len(c.Targets) == 1 && len(b.bases) == 1 && c.Targets[b.bases[0]]
	return len(b.commits) <= longestBranch && len(b.bases) > 0 && !atTip
}

// readBranches reads every version that each branch wrote of each file.
func (c *comparison) readBranches(t *inquiry.Task) {
	commits := graph.Set{}
	for _, b := range c.branches {
		for _, id := range b.commits {
			commits[id] = true
		}
	}
	writes := map[string][]parse.Write{}
	for _, diff := range graph.AskWrites(t, c.Ledger, c.Git, commits.Sorted()).Value {
		writes[diff.Commit] = diff.Writes
	}
	c.keep(func(b *branch) bool {
		for {
			parents := c.OffTargets.Commit(b.head).Parents
			own := slices.DeleteFunc(slices.Clone(parents), func(id string) bool { return !c.OffTargets.Has(id) })
			if len(parents) < 2 || len(own) != 1 || len(writes[b.head]) > 0 {
				break
			}
			b.head = own[0]
		}
		if !c.outline(b) {
			return false
		}
		b.files = map[string]*file{}
		for _, id := range b.commits {
			for _, w := range writes[id] {
				if b.files[w.Path] == nil {
					b.files[w.Path] = &file{tip: w.After}
				}
				// Along one line of commits, the oldest write starts from the base.
				f := b.files[w.Path]
				f.base = w.Before
				if !slices.Contains(f.versions, w.After) {
					f.versions = append(f.versions, w.After)
				}
			}
			b.merges = b.merges || len(c.OffTargets.Commit(id).Parents) != 1
		}
		return len(b.files) > 0
	})
	c.findFloor()
}

// readNetChanges compares the tip of each branch that has merges with its merge base.
func (c *comparison) readNetChanges(t *inquiry.Task) {
	lines := graph.Set{}
	for _, b := range c.branches {
		if len(b.bases) > 1 {
			// The merge base is the one that the others lead up to.
			behind := c.readTrunk(t)
			place := func(id string) int {
				if i, ok := behind.Position(id); ok {
					return i
				}
				if c.floor[id] { // whatever else is missing leads up to it
					return len(behind.Listed())
				}
				return len(behind.Listed()) + 1
			}
			slices.SortStableFunc(b.bases, func(x, y string) int { return cmp.Compare(place(x), place(y)) })
		}
		if b.merges {
			lines[b.head+" "+b.bases[0]] = true
		}
	}
	net := map[string][]parse.Write{}
	for _, diff := range graph.AskWrites(t, c.Ledger, c.Git, lines.Sorted()).Value {
		net[diff.Commit] = diff.Writes
	}
	c.keep(func(b *branch) bool {
		if b.merges && !b.takeNet(net[b.head]) {
			return false
		}
		return slices.ContainsFunc(b.sortedFiles(), (*file).changed)
	})
}

// takeNet sets each file's two ends. It fails if a merge changed a path by taking
// an old side, which no commit can be matched with.
func (b *branch) takeNet(net []parse.Write) bool {
	for _, f := range b.files {
		f.base = f.tip // unless the net change says otherwise
	}
	for _, w := range net {
		f := b.files[w.Path]
		if f == nil {
			return false
		}
		f.base = w.Before
		f.tip = w.After
	}
	return true
}
