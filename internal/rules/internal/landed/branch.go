package landed

import (
	"maps"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
)

// longestBranch is the most commits that a branch may have to be compared.
const longestBranch = 1000

// A branch is one piece of work, with what has been learned of it.
type branch struct {
	*Work
	// head is the tip or, in a second try, the commit before the trailing merges that wrote nothing.
	head string
	// follows is the first try, which must fail before the second starts.
	follows *branch
	// commits come with the newest first. writes has what each wrote, and is shared between branches.
	commits []string
	writes  map[string][]parse.Write
	// bases are the commits outside its range that it grew from.
	bases []string
	// merges is set unless the commits form one line.
	merges bool
	files  map[string]*file
	// targets are those that may still have it, and attempt the test of the first.
	targets []string
	attempt *attempt
}

// A change turns one version of a file into another.
type change struct{ from, to parse.Content }

// A file is one path that a branch wrote.
type file struct {
	path string
	// net leads from the merge base to the tip. steps are the changes of the single commits.
	net   change
	steps []change
	// later are the targets' writes to it, under whatever name.
	later []write
}

func (f *file) changed() bool { return f.net.from != f.net.to }

// drafts returns the versions that the branch wrote and then replaced.
func (f *file) drafts() []parse.Content {
	var drafts []parse.Content
	for _, step := range f.steps {
		if step.to != f.net.to && step.to != f.net.from && !slices.Contains(drafts, step.to) {
			drafts = append(drafts, step.to)
		}
	}
	return drafts
}

func sorted(files map[string]*file) []*file {
	all := make([]*file, 0, len(files))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		all = append(all, files[name])
	}
	return all
}

// outline finds a branch's commits and bases, and reports whether anything can have landed since.
func (b *branch) outline() bool {
	b.commits = b.Range.First(b.head, longestBranch+1)
	b.merges = false
	bases := graph.Set{}
	for _, id := range b.commits {
		parents := b.Range.Commit(id).Parents
		b.merges = b.merges || len(parents) != 1
		for _, parent := range parents {
			if !b.Range.Has(parent) {
				bases[parent] = true
			}
		}
	}
	b.bases = bases.Sorted()
	return len(b.commits) <= longestBranch && len(b.bases) > 0 && b.hasLaterTarget()
}

// hasLaterTarget reports whether some target has moved since the branch left it.
func (b *branch) hasLaterTarget() bool {
	return slices.ContainsFunc(b.targets, func(id string) bool { return len(b.bases) > 1 || id != b.bases[0] })
}

// readBranches reads what each commit wrote.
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
	for _, b := range c.branches {
		b.writes = writes
		earlier := *b
		earlier.targets = slices.Clone(b.targets)
		earlier.follows = b
		if earlier.dropTrailingMerges() && earlier.outline() {
			c.branches = append(c.branches, &earlier)
		}
	}
}

// dropTrailingMerges passes over merges of a target into the branch, which may have come after it had landed.
func (b *branch) dropTrailingMerges() (dropped bool) {
	for !b.Stash && len(b.writes[b.head]) == 0 {
		parents := b.Range.Commit(b.head).Parents
		own := slices.DeleteFunc(slices.Clone(parents), func(id string) bool { return !b.Range.Has(id) })
		if len(parents) < 2 || len(own) != 1 {
			break
		}
		b.head = own[0]
		dropped = true
	}
	return dropped
}

// collectFiles gathers the steps of each file. Along one line of commits they give its net change too.
func (b *branch) collectFiles() {
	b.files = map[string]*file{}
	for _, id := range b.commits {
		for _, w := range b.writes[id] {
			if b.files[w.Path] == nil {
				b.files[w.Path] = &file{path: w.Path, net: change{to: w.After}}
			}
			f := b.files[w.Path]
			f.net.from = w.Before
			f.steps = append(f.steps, change{w.Before, w.After})
		}
	}
}

// readFiles gives each branch its files, and each file its net change and what the targets wrote to it.
func (c *comparison) readFiles(t *inquiry.Task) {
	c.dropHopeless()
	pairs := graph.Set{}
	for _, b := range c.branches {
		c.trunk.sortNewestFirst(b.bases)
		if b.merges {
			pairs[b.head+" "+b.bases[0]] = true
		}
	}
	lines := pairs.Sorted()
	net := map[string][]parse.Write{}
	for i, diff := range graph.AskWrites(t, c.Ledger, c.Git, lines).Value {
		if i < len(lines) {
			net[lines[i]] = diff.Writes
		}
	}
	missing := graph.Set{}
	for _, b := range c.branches {
		b.collectFiles()
		if b.merges {
			b.takeNet(net[b.head+" "+b.bases[0]])
		}
		for name := range b.files {
			missing[name] = true
		}
	}
	// A merge can change a path by taking an old side, and then no commit is seen to write it.
	c.readWrites(t, missing)
	c.keep(func(b *branch) bool {
		changes := false
		for _, f := range b.files {
			f.later = c.trunk.writes[f.path]
			changes = changes || f.changed()
			if f.changed() && len(f.later) == 0 {
				return false
			}
		}
		return changes
	})
}

// dropHopeless drops each branch whose last commit alone wrote a path that no target wrote.
// It is only a short cut, for the many branches that sit on one long line of commits.
func (c *comparison) dropHopeless() {
	writers := map[string]int{}
	for _, writes := range c.branches[0].writes {
		for _, w := range writes {
			writers[w.Path]++
		}
	}
	c.keep(func(b *branch) bool {
		return b.merges || !slices.ContainsFunc(b.writes[b.head], func(w parse.Write) bool {
			return writers[w.Path] == 1 && len(c.trunk.writes[w.Path]) == 0
		})
	})
}

// takeNet sets each file's net change from a comparison of the tip with the merge base.
func (b *branch) takeNet(net []parse.Write) {
	for _, f := range b.files {
		f.net.from = f.net.to // unless the comparison says otherwise
	}
	for _, w := range net {
		if b.files[w.Path] == nil {
			b.files[w.Path] = &file{path: w.Path}
		}
		b.files[w.Path].net = change{w.Before, w.After}
	}
	if parents := b.Range.Commit(b.Tip).Parents; b.Stash && len(parents) > 2 {
		for _, w := range b.writes[parents[2]] {
			b.files[w.Path].net = change{w.Before, w.After}
		}
	}
}
