package clean

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/act/trash"
	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/rules/plan"
)

// named has the worktrees and branches that are about to be removed, with every object that they refer to.
type named struct {
	removals []removal
	// branches have their config and reflog filled in.
	branches []plan.Branch
	// tips are the commits that count as work, and others all the rest.
	tips, others []string
}

// gather lists the objects to pin. If it cannot list those of a worktree, that worktree stays, and is reported as
// not done.
func (r *run) gather(ctx context.Context, worktrees []removal, branches []plan.Branch) (named, error) {
	var all named
	var logged []string
	objects, failures := make([][]string, len(worktrees)), make([]error, len(worktrees))
	group := r.workers()
	for i, w := range worktrees {
		group.Go(func() error {
			objects[i], failures[i] = r.objectsOf(ctx, w)
			return nil
		})
	}
	_ = group.Wait() // each has its own error
	for i, w := range worktrees {
		if failures[i] != nil {
			r.note(w.kind, w.name, 0, failures[i])
			continue
		}
		all.removals = append(all.removals, w)
		all.tips = append(all.tips, w.Tips...)
		all.others = append(all.others, objects[i]...)
		if w.Record.Head != "" {
			logged = append(logged, ownRef(w, "HEAD"))
		}
	}
	for _, b := range branches {
		logged = append(logged, string(b.Record.Name))
	}
	logs, err := r.bin.Reflogs(ctx, logged...)
	if err != nil {
		return all, err
	}
	for _, ref := range logged {
		for _, step := range logs[ref] {
			all.others = append(all.others, step.ID)
		}
	}
	config, err := r.bin.Settings(ctx, git.ListBranchConfig)
	configs := trash.ByBranch(config)
	for _, b := range branches {
		b.Record.Reflog, b.Record.Config = logs[string(b.Record.Name)], configs[b.Record.Name]
		all.branches = append(all.branches, b)
		all.tips = append(all.tips, b.Record.ID)
	}
	return all, err
}

func ownRef(w removal, name string) string {
	return "worktrees/" + string(w.Record.Registration) + "/" + name
}

// specialRefs are asked of git, since under reftable they are no files.
var specialRefs = []string{"ORIG_HEAD", "MERGE_AUTOSTASH", "AUTO_MERGE", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD", "BISECT_HEAD"}

// objectsOf names, by id or by ref, what a registration's index, own refs and files name.
func (r *run) objectsOf(ctx context.Context, w removal) ([]string, error) {
	if w.Admin == "" {
		return nil, nil
	}
	names, err := idsInFiles(w.Admin)
	if err != nil {
		return nil, err
	}
	for _, name := range specialRefs {
		names = append(names, ownRef(w, name))
	}
	repo := git.Repository{Runner: r.bin.Git, GitDir: w.Admin}
	refs, err := trash.ListRefs(ctx, repo, "refs/worktree/", "refs/bisect/", "refs/rewritten/")
	if err != nil {
		return nil, err
	}
	for _, ref := range refs {
		names = append(names, ref.ID)
	}
	indexed := git.Call{Op: git.ListIndexed}
	if w.Record.Head != "" {
		indexed.Revisions = []string{"^" + w.Record.Head + "^{tree}"}
	}
	staged, err := repo.Text(ctx, indexed)
	return append(names, strings.Fields(staged)...), err
}

var objectID = lazy.Regexp(`\b([0-9a-f]{64}|[0-9a-f]{40})\b`)

// idsInFiles finds what reflogs and the state of a paused operation name.
func idsInFiles(admin string) ([]string, error) {
	// Skip the files that are binary, that belong to another repository, or that name only a remote's commits.
	skipped := []string{"index", "sharedindex", "reftable", "modules", "lfs", "FETCH_HEAD"}
	var ids []string
	err := filepath.WalkDir(admin, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		stem, _, _ := strings.Cut(filepath.ToSlash(name[len(admin):]), ".")
		switch skip := slices.Contains(skipped, strings.TrimPrefix(stem, "/")); {
		case skip && entry.IsDir():
			return filepath.SkipDir
		case skip, !entry.Type().IsRegular():
			return nil
		}
		data, err := os.ReadFile(name)
		for _, id := range objectID().FindAll(data, -1) {
			ids = append(ids, string(id))
		}
		return err
	})
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return strings.Trim(id, "0") == "" }), err
}
