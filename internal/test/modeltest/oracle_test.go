//go:build unix

package modeltest

import (
	"os"
	"slices"
	"strings"
)

// deleteRemovable deletes each site that the report calls removable, by the
// documented recipe. It returns the work that went, is not on the forge, and was
// not named by the proof. A copy in a local branch or in a reflog saves nothing.
func (w *world) deleteRemovable(inv *inventory, r report) (lost []item) {
	elsewhere := w.elsewhere()
	// This is settled first, since the clone may be among what goes.
	unsaved := slices.DeleteFunc(slices.Clone(inv.items), func(i item) bool {
		return elsewhere.has(i) ||
			i.kind == file && r.siteOf(i.tree).setsAside(i.path) && inv.disposable(i) ||
			i.kind == tip && (r.admits(i) && w.landedWhole(inv, elsewhere, i.id) || w.isPlainMerge(inv, elsewhere, i))
	})
	// What a commit wrote is as safe as the commit, though a merge has put it among other lines.
	var proved []string
	for _, i := range inv.items {
		if i.kind == tip && !slices.Contains(unsaved, i) {
			proved = append(proved, i.id)
		}
	}
	written := inv.local.versionsOf(inv.local.reach(proved...))
	unsaved = slices.DeleteFunc(unsaved, func(i item) bool { return written[i.version] })

	removable := slices.DeleteFunc(slices.Clone(r.Sites), func(s site) bool { return s.Outcome != "removable" })
	for _, s := range removable {
		if s.Directory != "" && !under(w.root, s.Directory) {
			w.Fatalf("%s is called removable, and is outside the test's directory", s.Directory)
		}
		w.check(os.RemoveAll(s.Directory))
	}
	for _, s := range removable {
		if s.RecordedPath != "" && exists(inv.main.gitDir) {
			w.must(w.clone, "git", "worktree", "remove", s.RecordedPath)
		}
		if exists(s.Directory) || exists(s.AdminDir) {
			w.Fatalf("the recipe left some of %s", s.Path)
		}
	}
	for _, s := range r.Sites {
		if s.Outcome != "removable" && (s.Directory != "" && !exists(s.Directory) || s.AdminDir != "" && !exists(s.AdminDir)) {
			w.Fatalf("the recipe took %s, which was to be kept", s.Path)
		}
	}
	return slices.DeleteFunc(unsaved, func(i item) bool { return exists(i.carrier) })
}

// missing returns the work that is not elsewhere, other than what the report of
// check gives up on: what it waives, proves by content, or offers no remedy for.
func (w *world) missing(inv *inventory, elsewhere history, r report) []item {
	var givenUp []string
	for _, h := range r.Holdings {
		if h.Code == "squashed" && h.Waived && w.landed(inv, elsewhere, h.Commit) ||
			strings.Contains(h.Message, byContent) && w.landedWhole(inv, elsewhere, h.Commit) {
			givenUp = append(givenUp, h.Commit)
		}
	}
	for _, reason := range r.reasons() {
		for _, i := range inv.items {
			if reason.Code == "ref-only" && i.kind == tip && slices.Contains(reason.Items, i.path) && r.siteOf(i.tree).Path == reason.Site {
				givenUp = append(givenUp, i.id)
			}
		}
	}
	for _, i := range inv.items {
		if i.kind == tip && w.isPlainMerge(inv, elsewhere, i) {
			givenUp = append(givenUp, i.id)
		}
	}
	commits := inv.local.reach(givenUp...)
	versions := inv.local.versionsOf(commits)
	return slices.DeleteFunc(slices.Clone(inv.items), func(i item) bool {
		s := r.siteOf(i.tree)
		// Only the main working tree's ignored files may be given up in a pass.
		ignored := s.has("ignored") && inv.ignored(i) && (i.tree == inv.main || r.Outcome != "converged")
		unaccounted := s.has("nothing-to-ask-through", "unaccounted") || inv.bare && i.tree == inv.main && r.names(i)
		unseen := r.Outcome != "converged" && r.isOutOfSight(i.tree)
		return elsewhere.has(i) || unseen || commits[i.id] || versions[i.version] || inv.disposable(i) ||
			i.kind == file && (ignored || r.Outcome != "converged" && unaccounted)
	})
}

// withoutConflicts leaves out the sides of a conflict, which a rescue keeps under other paths.
// The file with the markers is still counted.
func withoutConflicts(items []item) []item {
	return slices.DeleteFunc(items, func(i item) bool { return i.kind == conflict })
}
