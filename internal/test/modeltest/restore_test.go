//go:build unix

package modeltest

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
)

// A restoration is work that was saved or rescued, and that must come back as it is in the inventory.
type restoration struct {
	inv    *inventory
	report report
	saved  []holding
	// mayDiffer returns the paths of a working tree that were not saved.
	mayDiffer func(*tree) []string
}

// freshClone clones the forge as another machine of the same person would, into a directory of its own.
func (w *world) freshClone(name string) string {
	dir := w.root + "/" + name + "/clone"
	// Without --no-local the clone would get the objects that the forge no longer reaches.
	w.must(w.root, "git", "clone", "-q", "--no-local", "--template=", "-c", "user.name=Gate Test", "-c", "user.email=test@example.invalid", w.forge, dir)
	return dir
}

// restore runs that command in a fresh clone. Of its result the oracle takes only where each working tree went.
func (w *world) restore(job restoration, arguments []string, counts tally) {
	fresh := w.freshClone("restored")
	got := w.run(fresh, w.gate, append([]string{"restore", "--yes", "--format=json"}, arguments...)...)
	var result struct {
		Repositories []struct {
			Items []struct{ Kind, Name, Path string }
		}
	}
	if err := json.Unmarshal([]byte(got.Stdout), &result); err != nil || got.Exit != 0 || len(result.Repositories) != 1 {
		w.Fatalf("restore exits %d: %v\n%s%s", got.Exit, err, got.Stdout, got.Stderr)
	}
	directories := map[string]string{}
	for _, i := range result.Repositories[0].Items {
		if i.Kind == "worktree" {
			directories[i.Name] = i.Path
		}
	}
	for _, h := range job.saved {
		if h.Kind == "worktree" {
			w.requireTree(job, h, directories)
		} else {
			w.requireTip(h, fresh+"/.git")
		}
		counts["restored: "+h.Kind]++
	}
	w.requireStash(job.saved, fresh+"/.git")
	if status := w.run(fresh, "git", "diff", "--quiet", "origin/main"); status.Exit != 0 {
		w.Fatalf("restore changed the files of the clone in which it ran")
	}
}

// requireTree demands a working tree on its branch, or detached as it was, with its index and its files.
func (w *world) requireTree(job restoration, h holding, directories map[string]string) {
	at := slices.IndexFunc(job.inv.trees, func(t *tree) bool { return t.around == nil && job.report.siteOf(t).Path == h.Site })
	if at < 0 {
		w.Fatalf("%s was saved, and is no working tree", h.Site)
	}
	original, name := job.inv.trees[at], ""
	if original != job.inv.main {
		name = path.Base(original.gitDir)
	}
	dir := directories[name]
	if dir == "" {
		w.Fatalf("the working tree %s was not restored, only %q", h.Site, directories)
	}
	w.compareTrees(job, original, dir)
	want, got := w.git(original.gitDir, "branch", "--show-current"), w.must(dir, "git", "branch", "--show-current")
	// The fresh clone has main checked out. A paused rebase is detached, and yet is the work of a branch.
	if want == "main\n" {
		want = "main-restored\n"
	}
	if got != want && !exists(original.gitDir+"/rebase-merge") {
		w.Fatalf("%s came back on the branch %q, want %q", h.Site, got, want)
	}
}

// compareTrees requires the same HEAD, index, bytes, modes and symlinks, ignored files aside.
func (w *world) compareTrees(job restoration, original *tree, dir string) {
	want, got := map[string]string{"HEAD": original.head + "\n"}, map[string]string{"HEAD": w.must(dir, "git", "rev-parse", "HEAD")}
	skipped := job.mayDiffer(original)
	note := func(state map[string]string, i item) {
		// Of a directory that is gone, only the index is left to compare.
		if !slices.Contains(skipped, i.path) && (i.kind != file || original.dir != "") {
			state[string(i.kind)+" "+i.path] += i.mode + " " + i.id + " " + i.text
		}
	}
	for _, i := range job.inv.items {
		if i.tree == original && i.kind != tip && (i.kind != file || !job.inv.ignored(i)) {
			note(want, i)
		}
	}
	again := &inventory{main: job.inv.main}
	again.readFiles(w, dir, nil)
	again.readIndex(w, &tree{gitDir: strings.TrimSpace(w.must(dir, "git", "rev-parse", "--absolute-git-dir"))})
	for _, i := range again.items {
		note(got, i)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		w.Fatalf("%s came back changed (-original +restored):\n%s", original.gitDir, diff)
	}
}

// requireTip demands a branch or a tag under its own name, and that some ref or HEAD reaches any other commit.
func (w *world) requireTip(h holding, restored string) {
	resolve := func(gitDir, ref string) string { return w.git(gitDir, "for-each-ref", "--format=%(objectname)", ref) }
	var ref string
	switch h.Kind {
	case "branch":
		ref = "refs/heads/" + h.Name
	case "ref":
		ref = "refs/tags/" + path.Base(h.Name)
	}
	if ref != "" && resolve(w.common(), ref) != "" {
		// The fresh clone has the forge's main and its tags, and restore overwrites neither.
		want, taken := resolve(w.common(), ref), ref == "refs/heads/main" || h.Kind == "ref" && resolve(w.forge, ref) != ""
		if resolve(restored, ref) != want && (!taken || resolve(restored, ref+"-restored") != want) {
			w.Fatalf("%s did not come back at %s:\n%s", ref, want, w.git(restored, "for-each-ref"))
		}
		return
	}
	if !strings.Contains(w.git(restored, "rev-list", "--all")+strings.Join(w.stashEntries(restored), ""), h.Commit) {
		w.Fatalf("the commit of %+v did not come back", h)
	}
}

// requireStash demands the entries that were saved, with their messages and in their order.
func (w *world) requireStash(saved []holding, restored string) {
	var commits []string
	for _, h := range saved {
		if h.Kind == "stash" && strings.HasPrefix(h.Name, "stash@") {
			commits = append(commits, h.Commit)
		}
	}
	other := func(entry string) bool { return !slices.Contains(commits, strings.Fields(entry)[0]) }
	want, got := slices.DeleteFunc(w.stashEntries(w.common()), other), slices.DeleteFunc(w.stashEntries(restored), other)
	if !slices.Equal(want, got) {
		w.Fatalf("the stash came back as %q, want %q", got, want)
	}
}

// stashEntries returns the commit and the message of each entry.
func (w *world) stashEntries(gitDir string) []string {
	if w.git(gitDir, "for-each-ref", "refs/stash") == "" {
		return nil
	}
	return split(w.git(gitDir, "log", "-g", "--format=%H %gs", "refs/stash", "--"), "\n")
}
