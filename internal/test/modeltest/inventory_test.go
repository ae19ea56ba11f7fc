//go:build unix

package modeltest

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// An inventory is all the work on the machine, found by walking the disk and by
// asking git for plain lists. It never runs git status.
type inventory struct {
	main  *tree
	trees []*tree
	items []item
	local history
	// tracking has the commits that the clone knows to be on the forge.
	tracking map[string]bool
	// private has the commits that the clone knows to be on another remote.
	private map[string]bool
	ignores []string
	// bare is set if the clone has no working tree, so that the files beside it are strays.
	bare bool
	// strict is set if the gate is asked to do without its table of output.
	strict bool
}

// A tree is a working tree, a git directory, or as a rule both.
type tree struct {
	dir, gitDir, head string
	// around is the tree that holds this one, if this is a clone of its own.
	around *tree
}

type kind string

const (
	file     kind = "file"
	staged   kind = "staged file"
	conflict kind = "side of a conflict"
	tip      kind = "commit"
)

// An item is a piece of work. It is gone when its carrier is no longer on the disk.
type item struct {
	kind    kind
	carrier string
	tree    *tree
	// A tip has its ref for a path, and no mode.
	version
	text string
}

func (i item) String() string {
	return fmt.Sprintf("%s %s %.8s in %s", i.kind, i.path, i.id, i.carrier)
}

func (h history) has(i item) bool { return h.versions[i.version] || h.commits[i.id] != nil }

func (w *world) takeInventory() *inventory {
	common := w.common()
	inv := &inventory{main: &tree{gitDir: common}, bare: w.bare(), strict: w.flag == "--strict"}
	inv.trees = []*tree{inv.main}
	registrations, err := filepath.Glob(common + "/worktrees/*")
	w.check(err)
	for _, gitDir := range registrations {
		inv.trees = append(inv.trees, &tree{gitDir: gitDir})
	}
	tracking, private := inv.readTips(w)
	for _, t := range inv.trees {
		inv.readIndex(w, t)
	}
	revisions := slices.Concat(tracking, private)
	for _, i := range inv.items {
		if i.kind == tip {
			revisions = append(revisions, i.id)
		}
	}
	inv.local = w.readHistory(common, revisions...)
	inv.tracking, inv.private = inv.local.reach(tracking...), inv.local.reach(private...)
	inv.readFiles(w, path.Dir(w.clone), &tree{})
	if exists(common + "/stray") {
		inv.addFile(w, common+"/stray", inv.main)
	}
	exclude, err := os.ReadFile(common + "/info/exclude")
	w.check(err)
	inv.ignores = split(string(exclude), "\n")
	return inv
}

func (inv *inventory) readIndex(w *world, t *tree) {
	for _, entry := range split(w.git(t.gitDir, "ls-files", "--stage", "-z"), "\x00") {
		meta, name, _ := strings.Cut(entry, "\t")
		fields, k := strings.Fields(meta), staged
		if fields[2] != "0" {
			k = conflict
		}
		inv.items = append(inv.items, item{kind: k, carrier: t.gitDir + "/index", tree: t, version: version{name, fields[0], fields[1]}})
	}
}

// readNestedClone lists the commits and the index of a clone inside a tree. The steps give it one branch.
func (inv *inventory) readNestedClone(w *world, dir string, around *tree) *tree {
	t := &tree{dir: dir, gitDir: dir + "/.git", around: around}
	t.head = strings.TrimSpace(w.git(t.gitDir, "rev-parse", "HEAD"))
	inv.trees = append(inv.trees, t)
	inv.items = append(inv.items, item{kind: tip, carrier: t.gitDir, tree: t, version: version{path: "HEAD", id: t.head}})
	inv.local.add(w.readHistory(t.gitDir, "HEAD"))
	inv.readIndex(w, t)
	return t
}

func (inv *inventory) hasNestedClone() bool {
	return slices.ContainsFunc(inv.trees, func(t *tree) bool { return t.around != nil })
}

// readTips lists whatever reaches commits. It returns the commits of the tracking refs
// that came from the forge, and of those of other remotes.
func (inv *inventory) readTips(w *world) (tracking, private []string) {
	add := func(t *tree, name, id string) {
		inv.items = append(inv.items, item{kind: tip, carrier: t.gitDir, tree: t, version: version{path: name, id: id}})
	}
	common, heads := inv.main.gitDir, []string{"rev-parse", "HEAD"}
	for _, t := range inv.trees[1:] {
		heads = append(heads, "worktrees/"+path.Base(t.gitDir)+"/HEAD")
	}
	for i, id := range split(w.git(common, heads...), "\n") {
		inv.trees[i].head = id
		add(inv.trees[i], "HEAD", id)
	}
	for _, t := range inv.trees {
		list := []string{"for-each-ref", "--format=%(refname) %(objectname) %(*objectname)"}
		if t != inv.main {
			list = append(list, "refs/worktree/")
		}
		if t == inv.main || exists(t.gitDir+"/refs/worktree") || exists(t.gitDir+"/reftable") {
			for _, line := range split(w.git(t.gitDir, list...), "\n") {
				fields := strings.Fields(line)
				switch name, id := fields[0], fields[len(fields)-1]; {
				case strings.HasPrefix(name, "refs/remotes/origin/self-"), strings.HasPrefix(name, "refs/converge-gate/trash/"):
					// The first was never on the forge. What the second pins, the oracle knows from before the clean-up.
				case strings.HasPrefix(name, "refs/remotes/origin/"):
					tracking = append(tracking, id)
				case strings.HasPrefix(name, "refs/remotes/"):
					private = append(private, id)
				case name == "refs/stash":
					for _, id := range split(w.git(common, "rev-list", "-g", name, "--"), "\n") {
						add(t, name, id)
					}
				default:
					add(t, name, id)
				}
			}
		}
		if id, err := os.ReadFile(t.gitDir + "/rebase-merge/autostash"); err == nil {
			add(t, "autostash", strings.TrimSpace(string(id)))
		}
		if exists(t.gitDir+"/MERGE_AUTOSTASH") || exists(t.gitDir+"/reftable") {
			if r := w.run(t.gitDir, "git", "--git-dir=.", "rev-parse", "-q", "--verify", "MERGE_AUTOSTASH"); r.Exit == 0 {
				add(t, "autostash", strings.TrimSpace(r.Stdout))
			}
		}
	}
	return tracking, private
}

// line is what must be the same of an item in two inventories.
func (i item) line() string { return i.String() + " " + i.mode }

func (inv *inventory) lines() []string {
	var lines []string
	for _, i := range inv.items {
		lines = append(lines, i.line())
	}
	return lines
}

// without returns the items that are not among others, which may be of another inventory.
func without(items, others []item) []item {
	known := map[string]bool{}
	for _, i := range others {
		known[i.line()] = true
	}
	return slices.DeleteFunc(slices.Clone(items), func(i item) bool { return known[i.line()] })
}
