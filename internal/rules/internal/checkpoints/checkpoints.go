// Package checkpoints finds uncommitted work in the checkpoints that a remote has.
//
// A checkpoint of a working tree is a commit on a branch under checkpoint/. Its first
// parent is HEAD and its tree has the files. Its other parents have the staged
// versions, and the checkpoint before it. Nothing in it is taken on trust:
//
//  1. [Find] asks for the parents of each such branch that is known to be elsewhere.
//  2. For a working tree, a few of those on top of its HEAD are tried, its own first.
//  3. A path is proved when its file equals the checkpoint's, as git compares them, and
//     each of its staged versions is in the checkpoint or a parent (compare.go).
//  4. Package dirt drops the proved paths from its findings, and mints the witness.
//
// A question that fails here proves nothing, and so adds no reason: the work stays uncommitted.
package checkpoints

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/dirt"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/reach"
	"github.com/converge-gate/converge-gate/probe"
)

// mostTried bounds the questions for one working tree, however many others share its HEAD.
const mostTried = 3

// A checkpoint is a branch elsewhere, with its commit's parents.
type checkpoint struct {
	reach.RemoteBranch
	commit parse.Commit
	listed probe.Answer
	// objects is the bare's object directory, for a checkpoint there. Nothing keeps its commit in the clone.
	objects string
	// pointersOnly is set if it may name LFS objects that never left this machine. Save uploads them, whatever the hooks do.
	pointersOnly bool
}

// A List has the checkpoints of one repository.
type List []checkpoint

// Find returns the checkpoints among the branches that are known to be elsewhere.
func Find(t *inquiry.Task, f *forest.Forest, commits *reach.Result) List {
	branches := slices.DeleteFunc(slices.Clone(commits.Branches()), func(b reach.RemoteBranch) bool { return !finding.IsCheckpoint(b.Name) })
	ids, objects := graph.Set{}, ""
	for _, b := range branches {
		ids[b.ID] = true
		if b.Remote == "" {
			objects = commits.Bare.Path + "/objects"
		}
	}
	if len(ids) == 0 {
		return nil
	}
	q := f.Root.Git().Question(probe.Parents, ids.Sorted()...)
	q.Objects = objects
	got := inquiry.Get(t, f.Root.Ledger(), q, parse.Counted(len(ids), parse.Parents))
	if !got.OK {
		return nil
	}
	byID := map[string]parse.Commit{}
	for _, c := range got.Value {
		byID[c.ID] = c
	}
	var list List
	for _, b := range branches {
		if c, ok := byID[b.ID]; ok {
			list = append(list, checkpoint{b, c, got.Answer, objects, UsesLFS(f) && !bySave.MatchString(b.Name)})
		}
	}
	return list
}

// UsesLFS reports whether Git LFS has stored anything for the repository.
func UsesLFS(f *forest.Forest) bool {
	return f.Root.Admin.Has("lfs") || f.Config.Value.Get("lfs", "", "storage") != ""
}

// Prove returns what the best checkpoint shows of a working tree, and the branch that it is.
func (list List) Prove(t *inquiry.Task, site *forest.Site, found dirt.Result) (best dirt.Checkpoint, on reach.RemoteBranch) {
	items := slices.DeleteFunc(Changes(site, found), func(c finding.Change) bool { return !c.AtRisk })
	changes := singleFiles(items)
	if len(changes) == 0 || !found.Status.OK {
		return best, on
	}
	for _, c := range list.candidates(site, found.Status.Value.Head) {
		shown := compare(t, site, found, changes, c)
		if len(shown.Has)+len(shown.Filtered) > len(best.Has)+len(best.Filtered) {
			best, on = shown, c.RemoteBranch
		}
		if len(best.Has)+len(best.Filtered) == len(changes) {
			break
		}
	}
	best.Has = provedItems(items, setOf(best.Has))
	return best, on
}

// singleFiles puts the files of each directory in its place.
func singleFiles(items []finding.Change) []finding.Change {
	var changes []finding.Change
	for _, item := range items {
		if !strings.HasSuffix(item.Name, "/") {
			changes = append(changes, item)
		}
		for _, name := range item.Under {
			changes = append(changes, finding.Change{Name: name, OnDisk: true})
		}
	}
	slices.SortFunc(changes, func(a, b finding.Change) int { return strings.Compare(a.Name, b.Name) })
	return changes
}

// provedItems returns the names of the files that were proved, and of the directories all of whose files were.
func provedItems(items []finding.Change, proved map[string]bool) []string {
	var names []string
	for _, item := range items {
		whole := len(item.Under) > 0 && !slices.ContainsFunc(item.Under, func(name string) bool { return !proved[name] })
		if proved[item.Name] || whole {
			names = append(names, item.Name)
		}
	}
	return names
}

// candidates returns the few checkpoints on top of head that are likeliest to be this site's.
func (list List) candidates(site *forest.Site, head string) List {
	leaf := TreeLeaf(site)
	foreign := func(c checkpoint) int {
		name := path.Base(c.Name)
		switch {
		case name == leaf, strings.HasSuffix(name, "-"+leaf):
			return 0
		case strings.HasPrefix(name, leaf+"-"): // a remedy's
			return 1
		}
		return 2
	}
	var onTop List
	for _, c := range list {
		if c.pointersOnly {
			continue
		}
		// Nothing shows that a checkpoint is on top of an unborn HEAD, but its name.
		if head == "" && foreign(c) < 2 || head != "" && len(c.commit.Parents) > 0 && c.commit.Parents[0] == head {
			onTop = append(onTop, c)
		}
	}
	slices.SortStableFunc(onTop, func(a, b checkpoint) int {
		return cmp.Or(cmp.Compare(foreign(a), foreign(b)), cmp.Compare(b.commit.Time, a.commit.Time))
	})
	return onTop[:min(len(onTop), mostTried)]
}
