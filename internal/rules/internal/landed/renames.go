package landed

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// absent is the content of a path that a commit does not have.
var absent parse.Content

// followRenames makes one file of the paths that it had on the branch and on the targets.
// Git says what is a rename, as it does in a merge.
func (c *comparison) followRenames(t *inquiry.Task) {
	c.followBranchRenames(t)
	const mostRenames = 8
	followed := map[*file]graph.Set{}
	for range mostRenames {
		if !c.followTargetRenames(t, followed) {
			return
		}
	}
}

// askRenames returns, for each line "commit parent", the new name of each path that was renamed.
// Git needs the files to tell, so where it cannot, the branches that asked are left undecided.
func (c *comparison) askRenames(t *inquiry.Task, asking map[*branch][]string) map[string]map[string]string {
	pairs := graph.Set{}
	for _, lines := range asking {
		for _, line := range lines {
			pairs[line] = true
		}
	}
	lines := pairs.Sorted()
	if len(lines) == 0 {
		return nil
	}
	l := &inquiry.Ledger{Site: c.Ledger.Site}
	got := inquiry.Get(t, l, c.Git.Question(probe.Renames, lines...), parse.Counted(len(lines), parse.Renames))
	if !got.OK {
		c.keep(func(b *branch) bool {
			b.Undecided = b.Undecided || len(asking[b]) > 0
			return len(asking[b]) == 0
		})
		return nil
	}
	c.Ledger.Adopt(l)
	renames := map[string]map[string]string{}
	for i, line := range lines {
		renames[line] = got.Value[i]
	}
	return renames
}

// followBranchRenames joins each file that a branch added to the one that it came from. That
// matters only if the target changed the old one first, and so never wrote the branch's very version.
func (c *comparison) followBranchRenames(t *inquiry.Task) {
	asking := map[*branch][]string{}
	for _, b := range c.branches {
		files := sorted(b.files)
		deletes := slices.ContainsFunc(files, func(f *file) bool { return f.changed() && f.net.to == absent })
		adds := slices.ContainsFunc(files, func(f *file) bool { return f.changed() && f.net.from == absent && !f.wasCopied() })
		if deletes && adds {
			asking[b] = []string{b.head + " " + b.bases[0]}
		}
	}
	renames := c.askRenames(t, asking)
	for b, lines := range asking {
		for from, to := range renames[lines[0]] {
			if b.files[from] != nil && b.files[to] != nil {
				b.files[to].inherit(b.files[from])
			}
		}
	}
}

func (f *file) wasCopied() bool {
	return slices.ContainsFunc(f.later, func(w write) bool { return w.After == f.net.to })
}

// inherit takes over the past of the file that f was renamed from, which is left with its deletion.
func (f *file) inherit(old *file) {
	f.net.from = old.net.from
	last := old.net.from
	for _, step := range old.steps {
		if step.to == absent {
			last = step.from
		} else {
			f.steps = append(f.steps, step)
		}
	}
	old.steps = nil
	for i, step := range f.steps {
		if step.from == absent {
			f.steps[i].from = last
		}
	}
	f.later = slices.Clone(f.later)
	for _, w := range old.later {
		if w.After != absent {
			w.formerName = true
			f.later = append(f.later, w)
		} else if i := slices.IndexFunc(f.later, func(added write) bool { return added.commit == w.commit }); i >= 0 {
			f.later[i].Before = w.Before
		}
	}
}

// followTargetRenames adds to each file that a target renamed the writes to its new name.
// It reports whether there was one, since the new name may have been renamed in turn.
func (c *comparison) followTargetRenames(t *inquiry.Task, followed map[*file]graph.Set) bool {
	type move struct {
		branch   *branch
		file     *file
		deletion write
		pair     string
	}
	var moves []move
	asking := map[*branch][]string{}
	for _, b := range c.branches {
		for _, f := range sorted(b.files) {
			if settled := len(f.drafts()) == 0 && (f.wasCopied() || !f.changed()); settled {
				continue
			}
			if followed[f] == nil {
				followed[f] = graph.Set{}
			}
			for _, w := range f.later {
				parents := c.trunk.history.Commit(w.commit).Parents
				if w.After == absent && len(parents) > 0 && !followed[f][w.commit] {
					followed[f][w.commit] = true
					moves = append(moves, move{b, f, w, w.commit + " " + parents[0]})
					asking[b] = append(asking[b], w.commit+" "+parents[0])
				}
			}
		}
	}
	renames := c.askRenames(t, asking)
	names := graph.Set{}
	moves = slices.DeleteFunc(moves, func(m move) bool {
		// A name that the branch wrote too is compared as a file of its own.
		to := renames[m.pair][m.deletion.Path]
		return to == "" || m.branch.files[to] != nil
	})
	for _, m := range moves {
		names[renames[m.pair][m.deletion.Path]] = true
	}
	c.readWrites(t, names)
	for _, m := range moves {
		m.file.later = slices.Clip(m.file.later)
		for _, w := range c.trunk.writes[renames[m.pair][m.deletion.Path]] {
			if w.commit == m.deletion.commit {
				w.Before = m.deletion.Before
			}
			m.file.later = append(m.file.later, w)
		}
	}
	return len(moves) > 0
}
