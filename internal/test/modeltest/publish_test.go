//go:build unix

package modeltest

import (
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
)

// applyRemedies pastes every remedy into a shell, in the report's order. No secret may get out that
// the person had not committed. All else must reach the forge, and check must go on reporting what did not.
func (w *world) applyRemedies(inv *inventory, r report, counts tally) {
	s := screen{world: w, inv: inv, elsewhere: w.elsewhere()}
	known := slices.Concat(w.publishedMarks(), w.marksThatRemediesPass(inv))
	// This is settled first, since the remedies change the indexes.
	mayStay := slices.DeleteFunc(w.missing(inv, s.elsewhere, r), func(i item) bool { return !s.holdsBack(i) && !s.blocked(i.tree, r) })
	for _, h := range r.Holdings {
		switch {
		case !h.atRisk():
		case h.Remedy != "":
			w.must(w.root, "sh", "-c", h.Remedy)
			counts["remedies run"]++
		case h.LeftOut == "":
			w.Fatalf("no remedy, and no cause, for %+v", h)
		}
	}
	w.requireNoLeak("a remedy", known)

	after := w.ask("check", w.flag)
	for _, h := range after.Holdings {
		if h.atRisk() && h.LeftOut == "" {
			w.Fatalf("still at risk after the remedies: %+v", h)
		}
	}
	// The drafts of a squashed branch have a remedy, unless they are held back.
	r.Holdings = slices.DeleteFunc(slices.Clone(r.Holdings), func(h holding) bool { return h.atRisk() && h.LeftOut == "" })
	left := withoutConflicts(w.missing(inv, w.elsewhere(), r))
	counts["held back by remedies"] += len(left)
	left = without(left, mayStay)
	if len(left) > 0 {
		w.Fatalf("not on the forge after the remedies: %q", left)
	}
	w.checkConverged(w.takeInventory(), after)
}

// marksThatRemediesPass returns the secrets that a remedy is not bound to notice: tokens, since it
// reads no file, and whatever the person has committed, stash entries aside.
func (w *world) marksThatRemediesPass(inv *inventory) []string {
	log := []string{"log", "-p", "-m", "--text"}
	tokens := w.marksIn(inv.main.gitDir)
	for _, i := range inv.items {
		tokens = append(tokens, mark.FindAllString(i.text, -1)...)
		switch {
		case i.kind != tip || i.tree.around != nil:
		case i.path == "refs/stash", i.path == "autostash":
			log = append(log, i.id+"~")
		default:
			log = append(log, i.id)
		}
	}
	tokens = slices.DeleteFunc(tokens, func(secret string) bool { return !strings.HasPrefix(secret, "ghp_") })
	return append(tokens, mark.FindAllString(w.git(inv.main.gitDir, log...), -1)...)
}

// blocked reports whether a tree has no remedy at all, because git cannot commit around a staged file that is held back.
func (s screen) blocked(t *tree, r report) bool {
	noRemedy := func(h holding) bool { return h.Kind == "worktree" && h.Directory == t.dir && h.Remedy == "" }
	inTheWay := func(i item) bool { return i.tree == t && i.kind == staged && !s.elsewhere.has(i) && s.holdsBackFile(i) }
	return slices.ContainsFunc(r.Holdings, noRemedy) && slices.ContainsFunc(s.inv.items, inTheWay)
}

// save runs that command. It must change nothing here, publish no secret, and only add checkpoints
// to the forge, from which a fresh clone then has all the rest.
func (w *world) save(inv *inventory, r report, counts tally) {
	s := screen{world: w, inv: inv, elsewhere: w.elsewhere(), thorough: true}
	known, branches := w.publishedMarks(), w.otherThanCheckpoints()
	result := w.runGate("save", "--yes", w.flag)
	if result.Exit > 1 || strings.Contains(result.Stdout, `"failed"`) {
		w.Fatalf("save exits %d:\n%s%s", result.Exit, result.Stdout, result.Stderr)
	}
	counts["saves"]++
	w.requireNoLeak("save", known)
	if diff := cmp.Diff(branches, w.otherThanCheckpoints()); diff != "" {
		w.Fatalf("save changed the forge's other refs (-before +after):\n%s", diff)
	}
	if diff := cmp.Diff(inv.lines(), w.takeInventory().lines()); diff != "" {
		w.Fatalf("save changed the work (-before +after):\n%s", diff)
	}

	fresh := w.root + "/fresh.git"
	w.must(w.root, "git", "clone", "-q", "--bare", "--no-local", "--template=", w.forge, fresh)
	left := w.missing(inv, w.withHonestRemote(w.readHistory(fresh, "--all")), r)
	counts["held back by save"] += len(left)
	if len(left) > 0 && result.Exit == 0 {
		w.Fatalf("save exits 0, and a fresh clone lacks: %q", left)
	}
	left = slices.DeleteFunc(left, s.holdsBack)
	if len(left) > 0 {
		w.Fatalf("after save, a fresh clone lacks: %q\n%s", left, result.Stdout)
	}

	after := w.ask("check", w.flag)
	w.checkConverged(inv, after)
	for _, h := range after.Holdings {
		if h.atRisk() && !h.Waived && (result.Exit == 0 || !slices.ContainsFunc(inv.items, s.holdsBack)) {
			w.Fatalf("still at risk after save, which exits %d: %+v", result.Exit, h)
		}
	}
}

func (w *world) otherThanCheckpoints() []string {
	refs := split(w.git(w.forge, "for-each-ref"), "\n")
	return slices.DeleteFunc(refs, func(line string) bool { return strings.Contains(line, "\trefs/heads/checkpoint/") })
}
