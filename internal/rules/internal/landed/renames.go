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

// followRenames joins the old and the new path of each renamed file, so that the file is compared under
// both. Git decides what counts as a rename, as it does in a merge.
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

// askRenames returns, for each line "commit parent", a map from the old path to the new path of each
// renamed file. Git needs the contents of the files to detect renames. If it fails, as it may in a partial
// clone, only the branches that asked are dropped, and they are marked as undecided.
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

// followBranchRenames joins each file that a branch renamed to its old path.
//
//	  A        login renames old.go to new.go
//	 /
//	O---M---S  origin/main edits old.go in M, and squashes login in S
//
// The new.go of S has the edit of M, so it differs from the new.go of A. Seen as a new file, it would
// never arrive. Seen as a change to old.go, it merges cleanly. Git is asked only if the branch deleted a
// file, and added one whose exact version no target wrote.
func (c *comparison) followBranchRenames(t *inquiry.Task) {
	asking := map[*branch][]string{}
	for _, b := range c.branches {
		files := sorted(b.files)
		deletes := slices.ContainsFunc(files, func(f *file) bool { return f.changed() && f.net.to == absent })
		adds := slices.ContainsFunc(files, func(f *file) bool { return f.changed() && f.net.from == absent && !f.hasIdenticalWrite() })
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

// hasIdenticalWrite reports whether some target wrote exactly the branch's final version of the file.
func (f *file) hasIdenticalWrite() bool {
	return slices.ContainsFunc(f.targetWrites, func(w write) bool { return w.After == f.net.to })
}

// inherit gives f the past of the file that it was renamed from: its version in the base, its steps, and
// the targets' writes to it. The old file keeps only its net change, which is its deletion.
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
	f.targetWrites = slices.Clone(f.targetWrites)
	for _, w := range old.targetWrites {
		if w.After != absent {
			w.formerName = true
			f.targetWrites = append(f.targetWrites, w)
		} else if i := slices.IndexFunc(f.targetWrites, func(added write) bool { return added.commit == w.commit }); i >= 0 {
			f.targetWrites[i].Before = w.Before
		}
	}
}

// followTargetRenames follows the files that a target renamed.
//
//	  A        login edits old.go
//	 /
//	O---M---S  origin/main renames old.go to new.go in M, and squashes login in S
//
// To the path old.go, M is a deletion. So git is asked about renames in each commit that deleted a file of
// the branch, and the writes to the new path are added to the file. Here that adds M and S. The result
// says whether a rename was found, because the new path may have been renamed in turn. followed has the
// deletions that earlier calls have looked at.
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
			if settled := len(f.drafts()) == 0 && (f.hasIdenticalWrite() || !f.changed()); settled {
				continue
			}
			if followed[f] == nil {
				followed[f] = graph.Set{}
			}
			for _, w := range f.targetWrites {
				parents := c.history.commits.Commit(w.commit).Parents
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
		// If the branch wrote the new path too, that path is compared as a file of its own.
		to := renames[m.pair][m.deletion.Path]
		return to == "" || m.branch.files[to] != nil
	})
	for _, m := range moves {
		names[renames[m.pair][m.deletion.Path]] = true
	}
	c.readWrites(t, names)
	for _, m := range moves {
		m.file.targetWrites = slices.Clip(m.file.targetWrites)
		for _, w := range c.history.writes[renames[m.pair][m.deletion.Path]] {
			if w.commit == m.deletion.commit {
				w.Before = m.deletion.Before
			}
			m.file.targetWrites = append(m.file.targetWrites, w)
		}
	}
	return len(moves) > 0
}
