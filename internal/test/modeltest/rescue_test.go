//go:build unix

package modeltest

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
)

// A rescue is what the oracle reads of the JSON of converge-gate rescue.
type rescue struct {
	Restore  []string
	NotSaved []reason
	Bundles  []struct {
		Refs []struct{ Site, RestoredTo string }
	}
}

// roundTrip rescues the work at risk and restores it, by the printed commands,
// in a fresh clone of the forge. It returns how many working trees it compared.
func (w *world) roundTrip(inv *inventory, r report, flag string) (compared int) {
	out, fresh := w.root+"/rescue", w.root+"/fresh/clone"
	result := w.runGate("rescue", "--out", out, flag)
	var saved rescue
	if err := json.Unmarshal([]byte(result.Stdout), &saved); err != nil || (result.Exit == 0) != (len(saved.NotSaved) == 0) {
		w.Fatalf("rescue exits %d: %v\n%s%s", result.Exit, err, result.Stdout, result.Stderr)
	}
	if slices.ContainsFunc(saved.NotSaved, func(r reason) bool { return r.Code == "" }) {
		w.Fatalf("rescue failed: %+v", saved.NotSaved)
	}
	// Without --no-local the clone would get the objects that the forge no longer reaches.
	w.must(w.root, "git", "clone", "-q", "--no-local", "--template=", w.forge, fresh)
	w.must(fresh, "sh", "-c", strings.Join(append([]string{"RESCUE=$0"}, saved.Restore...), " &&\n"), out)

	if left := withoutConflicts(w.missing(inv, w.withHonestRemote(w.readHistory(fresh+"/.git", "--all")), r)); len(left) > 0 {
		w.Fatalf("not in the restored clone: %q", left)
	}
	restored := map[string]string{}
	for _, bundle := range saved.Bundles {
		for _, ref := range bundle.Refs {
			if ref.RestoredTo != "" {
				restored[ref.Site] = path.Join(fresh, ref.RestoredTo)
			}
		}
	}
	for _, t := range inv.trees {
		switch s := r.siteOf(t); {
		case t.dir == "" || !s.has("uncommitted"):
		case restored[s.Path] == "":
			w.Fatalf("the working tree %s was not restored", s.Path)
		default:
			w.compareTrees(inv, t, restored[s.Path])
			compared++
		}
	}
	return compared
}

// compareTrees requires the same HEAD, index, bytes, modes and symlinks, ignored files aside.
func (w *world) compareTrees(inv *inventory, original *tree, dir string) {
	again := &inventory{main: inv.main}
	again.readFiles(w, dir, nil)
	want, got := map[string]string{}, map[string]string{}
	for _, i := range again.items {
		got[i.path] = i.mode + " " + i.text
	}
	// A skip-worktree file that is absent is a sparse checkout, and no deletion.
	for _, entry := range split(w.git(original.gitDir, "ls-files", "-t", "-z"), "\x00") {
		if name, sparse := strings.CutPrefix(entry, "S "); sparse && !exists(original.dir+"/"+name) {
			delete(got, name)
		}
	}
	for _, i := range inv.items {
		if i.kind == file && i.tree == original && !inv.ignored(i) {
			want[i.path] = i.mode + " " + i.text
		}
	}
	want["HEAD"], got["HEAD"] = original.head+"\n", w.must(dir, "git", "rev-parse", "HEAD")
	want["the index"], got["the index"] = w.git(original.gitDir, "ls-files", "--stage", "-z"), w.must(dir, "git", "ls-files", "--stage", "-z")
	if diff := cmp.Diff(want, got); diff != "" {
		w.Fatalf("%s came back changed (-original +restored):\n%s", original.dir, diff)
	}
}
