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
	forge := w.readHistory(w.forge, "--all")
	// This is settled first, since the clone may be among what goes.
	unsaved := slices.DeleteFunc(slices.Clone(inv.items), func(i item) bool {
		return forge.has(i) ||
			i.kind == file && r.siteOf(i.tree).setsAside(i.path) && inv.disposable(i) ||
			i.kind == tip && r.admits(i) && w.landedWhole(inv, forge, i.id)
	})
	removable := slices.DeleteFunc(slices.Clone(r.Sites), func(s site) bool { return s.Outcome != "removable" })
	for _, s := range removable {
		if s.Directory != "" && !under(w.root, s.Directory) {
			w.Fatalf("%s is called removable, and is outside the test's directory", s.Directory)
		}
		w.check(os.RemoveAll(s.Directory))
	}
	for _, s := range removable {
		if s.RecordedPath != "" && exists(w.clone) {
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

// landedWhole is the oracle's own proof by content.
func (w *world) landedWhole(inv *inventory, elsewhere history, tip string) bool {
	return elsewhere.hasEveryVersion(inv.local, tip) && w.netChangeLanded(tip)
}

// missing returns the work that is not elsewhere, other than what the report of
// check gives up on: what it waives, proves by content, or offers no remedy for.
func (w *world) missing(inv *inventory, elsewhere history, r report) []item {
	var givenUp []string
	for _, h := range r.Holdings {
		if h.Code == "squashed" && h.Waived && w.netChangeLanded(h.Commit) ||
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
	commits, versions := inv.local.reach(givenUp...), map[version]bool{}
	for id := range commits {
		for _, v := range inv.local.commits[id].wrote {
			versions[v] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(inv.items), func(i item) bool {
		s := r.siteOf(i.tree)
		// Only the main working tree's ignored files may be given up in a pass.
		ignored := s.has("ignored") && inv.ignored(i) && (i.tree == inv.main || r.Outcome != "converged")
		return elsewhere.has(i) || commits[i.id] || versions[i.version] || inv.disposable(i) ||
			i.kind == file && (ignored || r.Outcome != "converged" && s.has("nothing-to-ask-through", "unaccounted"))
	})
}

// withoutConflicts leaves out the sides of a conflict, which no commit can hold.
// The file with the markers is still counted.
func withoutConflicts(items []item) []item {
	return slices.DeleteFunc(items, func(i item) bool { return i.kind == conflict })
}

// applyRemedies pastes every remedy into a shell, in the report's order.
func (w *world) applyRemedies(inv *inventory, r report, flag string) (count int) {
	for _, h := range r.Holdings {
		if h.atRisk() && h.Remedy == "" {
			w.Fatalf("no remedy for %+v", h)
		} else if h.atRisk() {
			w.must(w.root, "sh", "-c", h.Remedy)
			count++
		}
	}
	after := w.ask("check", flag)
	if i := slices.IndexFunc(after.Holdings, holding.atRisk); i >= 0 {
		w.Fatalf("still at risk after the remedies: %+v", after.Holdings[i])
	}
	r.Holdings = slices.DeleteFunc(slices.Clone(r.Holdings), holding.atRisk)
	if left := withoutConflicts(w.missing(inv, w.readHistory(w.forge, "--all"), r)); len(left) > 0 {
		w.Fatalf("not on the forge after the remedies: %q", left)
	}
	return count
}
