//go:build unix

package modeltest

import (
	"slices"
	"strings"
	"testing"
)

// These tests put wrong judges before the oracle, which must catch them.

// judgeByStatus calls a worktree removable if git status is clean there.
func (w *world) judgeByStatus(inv *inventory) report {
	var r report
	for _, t := range inv.trees[1:] {
		// Git would refuse to remove a locked one.
		if t.dir == "" || t.gitDir == "" || exists(t.gitDir+"/locked") {
			continue
		}
		if status := w.run(t.dir, "git", "status", "--porcelain"); status.Exit == 0 && status.Stdout == "" {
			r.Sites = append(r.Sites, site{Outcome: "removable", Directory: t.dir, RecordedPath: t.dir, AdminDir: t.gitDir})
		}
	}
	return r
}

func TestOracleCatchesGitStatus(t *testing.T) {
	w, caught := newWorld(t), map[kind]bool{}
	for seed := 0; !caught[file] || !caught[tip]; seed++ {
		if seed == 100 {
			t.Fatalf("in %d sequences, trusting git status lost only %v", seed, caught)
		}
		w.play(t, aSequence.Example(seed))
		inv := w.takeInventory()
		for _, lost := range w.deleteRemovable(inv, w.judgeByStatus(inv)) {
			caught[lost.kind] = true
		}
	}
}

// The judge here passes everything, and makes every excuse that a report can make.
func TestOracleCatchesEachKindOfLoss(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		steps string
		kind  kind
		path  string
	}{
		{"write f new", file, "f"},
		{"chmod src/g", file, "src/g"},
		{"link f target", file, "f"},
		{"write .env secret", file, ".env"},
		{"flag src/g skip-worktree; write src/g hidden", file, "src/g"},
		{"write f new; stage f; delete", staged, "f"},
		{"detach; commit f one; contain", tip, "HEAD"},
		{"commit f one; push; unpublish", tip, "HEAD"},
		{"commit f one; own_ref; reset hard", tip, "refs/worktree/keep"},
		{"write f one; stash -u", tip, "refs/stash"},
		{"commit f draft; commit f final; squash", tip, "HEAD"},
		{"commit f one; squash; unlink src/g; commit_all", tip, "HEAD"},
	} {
		t.Run(c.steps, func(t *testing.T) {
			w.play(t, sequence{steps: strings.Split("a "+strings.ReplaceAll(c.steps, "; ", ";a "), ";")})
			inv, lie := w.takeInventory(), report{Outcome: "converged"}
			for _, tree := range inv.trees {
				s := site{Outcome: "removable", Directory: tree.dir, AdminDir: tree.gitDir, Reasons: []reason{{Code: "ignored", Waived: true}}}
				s.Proof.Message, s.Proof.SetAside = byContent, []string{c.path}
				lie.Sites = append(lie.Sites, s)
				lie.Holdings = append(lie.Holdings, holding{Commit: tree.head, Message: byContent})
			}
			wanted := func(i item) bool { return i.kind == c.kind && i.path == c.path }
			if left := w.missing(inv, w.readHistory(w.forge, "--all"), lie); !slices.ContainsFunc(left, wanted) {
				t.Errorf("a false converged left %q, want the %s %s", left, c.kind, c.path)
			}
			if lost := w.deleteRemovable(inv, lie); !slices.ContainsFunc(lost, wanted) {
				t.Errorf("a false removable lost %q, want the %s %s", lost, c.kind, c.path)
			}
		})
	}
}
