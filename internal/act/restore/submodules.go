package restore

// A submodule's checkpoints are on its own remote, and those of its superproject do not name them.
// This file tells which belong together.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/disk"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

// submodules returns those that are checked out. Their remotes are ones that the user has set up.
func (s *store) submodules(ctx context.Context) ([]*store, error) {
	if s.git.WorkTree == "" {
		return nil, nil
	}
	out, err := s.git.Text(ctx, git.Call{Op: git.ListStages})
	if err != nil {
		return nil, err
	}
	var found []*store
	for _, record := range split(out, 0) {
		if !strings.HasPrefix(record, parse.GitlinkMode) {
			continue
		}
		_, name, _ := strings.Cut(record, "\t")
		dir := s.top + "/" + name
		if !disk.Exists(dir + "/.git") {
			s.absent = append(s.absent, path.Join(s.submodule, name))
			continue
		}
		submodule, err := openClone(ctx, s.git.Runner, dir)
		if err != nil {
			return found, err
		}
		found = append(found, &store{clone: submodule, submodule: path.Join(s.submodule, name)})
	}
	return found, nil
}

// Save says in a checkpoint's message where the work was: "the files of ../login" in the
// superproject, and "branch fix in submodule lib of ../login" in a submodule.
var (
	siteOfFiles     = lazy.Regexp(`made this of the files of (.+)\. Nobody has`)
	siteOfSubmodule = lazy.Regexp(`made this of .*?submodule .+? of (.+)\. Nobody has`)
)

// siteOf returns the working tree that the message of one of the store's checkpoints names, or "".
func (s *store) siteOf(message string) string {
	pattern := siteOfSubmodule
	if s.submodule == "" {
		pattern = siteOfFiles
	}
	if match := pattern().FindStringSubmatch(message); match != nil {
		return match[1]
	}
	return ""
}

// submoduleWork returns what was saved in the submodules of the working trees that some checkpoints
// were made from, whatever branch those submodules were on.
func (l *List) submoduleWork(chosen []*Checkpoint) []*Checkpoint {
	// Each working tree has its own clone of a submodule, so one checkpoint speaks for all of that clone's.
	clones := map[string]bool{}
	for _, inner := range l.where(func(c *Checkpoint) bool { return c.Submodule != "" && c.site != "" }) {
		if slices.ContainsFunc(chosen, func(outer *Checkpoint) bool { return l.mayContain(outer, inner, chosen) }) {
			clones[inner.name.Clone] = true
		}
	}
	return l.where(func(c *Checkpoint) bool { return c.Submodule != "" && clones[c.name.Clone] && !c.Landed })
}

// mayContain reports whether a submodule's checkpoint may come from the working tree of a chosen one.
// A branch's checkpoint does not say where it was checked out. If no files were saved with it, that
// may be any working tree whose files were not saved from another branch.
func (l *List) mayContain(outer, inner *Checkpoint, chosen []*Checkpoint) bool {
	// A repository often has a user.email of its own, which its submodules do not inherit.
	if outer.Submodule != "" || outer.Author != inner.Author && !strings.EqualFold(outer.Email, inner.Email) {
		return false
	}
	if outer.Kind != report.BranchHolding {
		return outer.site == inner.site
	}
	return !slices.ContainsFunc(l.Checkpoints, func(files *Checkpoint) bool {
		if files.Kind != report.WorktreeHolding || files.name.Clone != outer.name.Clone || files.Landed {
			return false
		}
		if files.branch() == outer.branch() {
			return slices.Contains(chosen, files) // those files tell where the branch was
		}
		return files.site == inner.site
	})
}

// nest sends a submodule's working tree to its own directory in a restored superproject. It does so
// if exactly one of those was saved from the same place, and has the submodule at this commit.
func (l *List) nest(ctx context.Context, s *store, tree *Tree, restored map[string][]*plannedTree) {
	var places []place
	for _, super := range l.stores {
		rel, isInside := paths.Rel(super.top, s.top)
		if super == s || !isInside {
			continue
		}
		for _, outer := range restored[super.submodule] {
			isElsewhere := outer.site != "" && tree.site != "" && outer.site != tree.site
			if !isElsewhere && tree.Head != "" && super.gitlinks(ctx, outer.Files)[rel] == tree.Head {
				places = append(places, place{outer.at.under, path.Join(outer.at.path, rel)})
			}
		}
	}
	if len(places) == 1 {
		tree.under, tree.Path = places[0].under, places[0].path
	}
}

// gitlinks returns the commit at which a tree has each submodule, by the submodule's path.
func (s *store) gitlinks(ctx context.Context, tree string) map[string]string {
	files, _ := listTree(ctx, s.git, tree) // restoring that tree reports the error
	commits := map[string]string{}
	for _, file := range files {
		if file.Mode == parse.GitlinkMode {
			commits[file.path] = file.ID
		}
	}
	return commits
}

// checkSubmodules returns an error if a checkpoint has moved or added a submodule that is not checked
// out. That submodule's commit is part of the work, and cannot come back. A submodule has not moved
// if the default branch has it at the same commit, or had it there when the work branched off.
func (l *List) checkSubmodules(ctx context.Context, c *Checkpoint) error {
	s, saved := c.from.store, c.contents
	if saved.Kind == report.RefHolding {
		return nil
	}
	var before []map[string]string
	moved := map[string]bool{}
	for _, tree := range []string{c.Object, saved.Staged} {
		for name, commit := range s.gitlinks(ctx, tree) {
			submodule := path.Join(s.submodule, name)
			if slices.ContainsFunc(l.stores, func(asked *store) bool { return asked.submodule == submodule }) {
				continue
			}
			if before == nil {
				// Without a common ancestor, as in a shallow clone, the default branch alone counts.
				fork, _ := s.git.Text(ctx, git.Call{Op: git.ForkPoint, Revisions: []string{c.from.head, cmp.Or(saved.Head, c.Object)}})
				before = []map[string]string{s.gitlinks(ctx, c.from.head), s.gitlinks(ctx, fork)}
			}
			if commit != before[0][name] && commit != before[1][name] {
				moved[submodule] = true
			}
		}
	}
	if len(moved) == 0 {
		return nil
	}
	return fmt.Errorf("%s has work in a submodule that is not checked out (%s): run git submodule update --init --recursive "+
		"in a working tree that has the submodule, and then restore again there", c.Name, words.Some(slices.Sorted(maps.Keys(moved))))
}
