//go:build unix

package modeltest

import (
	"maps"
	"slices"
	"strings"
)

// plainlySafe reports whether the model knows that a tree holds nothing: its
// files are its index and its HEAD, what it reaches was pushed to a branch that
// is still there, and nothing claims it. Of any other tree it claims nothing.
func (w *world) plainlySafe(inv *inventory, forge history, t *tree) bool {
	claims := []string{"locked", "rebase-merge", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"}
	// Git keeps no record of which tags a remote has, so the message of one is always in doubt.
	if t == inv.main && strings.Contains(w.git(t.gitDir, "for-each-ref", "--format=%(objecttype)", "refs/tags"), "tag") {
		return false
	}
	if t == inv.main && inv.bare {
		pushed := func(i item) bool { return i.kind == tip && forge.has(i) && inv.tracking[i.id] }
		return !slices.ContainsFunc(inv.items, func(i item) bool { return i.tree == t && !pushed(i) })
	}
	if slices.ContainsFunc(inv.trees, func(other *tree) bool { return other.around == t && !w.plainlySafe(inv, forge, other) }) {
		return false
	}
	if t.gitDir == "" || slices.ContainsFunc(claims, func(name string) bool { return exists(t.gitDir + "/" + name) }) {
		return false
	}
	versions := map[kind]map[version]bool{file: {}, staged: {}}
	for _, i := range inv.items {
		switch {
		case i.tree != t || inv.disposable(i):
		case i.kind == conflict, i.kind == tip && (!forge.has(i) || !inv.tracking[i.id]):
			return false
		case i.kind != tip:
			versions[i.kind][i.version] = true
		}
	}
	// Where a container's worktree is gone from outside every place, nobody can tell that it is.
	gone := t.dir == "" && !under(t.gitDir, inv.main.gitDir+"/worktrees/beside")
	return (gone || maps.Equal(versions[file], versions[staged])) &&
		w.git(t.gitDir, "diff-index", "--cached", "--name-only", "HEAD", "--") == ""
}

// checkAlarms fails if a tree that is plainly safe has a reason of its own, or if
// the gate objects when all are. It returns how many trees are plainly safe.
func (w *world) checkAlarms(inv *inventory, reports ...report) (safe int) {
	forge := w.readHistory(w.forge, "--branches")
	for _, t := range inv.trees {
		if !w.plainlySafe(inv, forge, t) {
			continue
		}
		safe++
		if t.around != nil { // its reasons are those of the tree around it
			continue
		}
		for _, r := range reports {
			if reasons := r.siteOf(t).ownReasons(); len(reasons) > 0 {
				w.Fatalf("false alarm at a tree that is clean and pushed: %+v", reasons)
			}
		}
	}
	for _, r := range reports {
		if safe == len(inv.trees) && len(r.reasons()) > 0 {
			w.Fatalf("false alarm when everything is clean and pushed: %+v", r.reasons())
		}
	}
	return safe
}

// excusesAlarms reports whether the gate may keep what is clean and pushed. Under --deep it counts what only
// a reflog reaches. After an expiry nothing shows that a push came after the last fetch, unless it asks.
func (w *world) excusesAlarms(s sequence) bool {
	return s.flag == "--deep" || s.flag != "--live" && s.has("gc now") && exists(w.root+"/fetches")
}
