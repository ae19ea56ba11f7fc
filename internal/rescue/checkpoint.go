package rescue

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/parse"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
)

// A tree is a working tree with uncommitted work, or an index whose directory is gone.
type tree struct {
	repo *repository
	// dir is empty if it is gone, and head if HEAD is unborn.
	site, dir, gitDir, head string
	// paths are those whose files may differ from the index.
	paths []string
	// sizes are what the budget was charged for each.
	sizes map[string]int64
	index index

	// name is its own among the restored directories.
	name string
	// The refs that were made. staged and conflicts may be empty.
	files, staged, conflicts string
	// allStaged is set when the index has the same content as the files.
	allStaged bool
	// converted is set when an attribute would make a checkout alter a saved file.
	converted bool
}

const checkpointBody = "\n\nSaved by converge-gate rescue. Nobody has reviewed or tested it."

// checkpoint commits the files as they are on the disk, and the index beside them.
func (t *tree) checkpoint(ctx context.Context) error {
	git := t.repo.git
	if err := t.readIndex(ctx); err != nil {
		return err
	}
	var head commit
	var err error
	if t.head == "" {
		head.tree, err = git.writeText("tree", "")
	} else if head, err = git.readCommit(ctx, t.head); err != nil {
		err = refusal(err.Error())
	}
	if err != nil {
		return err
	}
	staged, err := git.writeTree(ctx, t.index.merged)
	if err != nil {
		return err
	}
	gone, present, err := t.readPaths(ctx)
	if err != nil {
		return err
	}
	files, err := git.writeTree(ctx, slices.Concat(t.index.merged, gone, present))
	if err != nil {
		return err
	}
	if err := t.inspect(ctx, present); err != nil {
		return err
	}

	t.name, t.allStaged = t.repo.directories.take(t.wishedName()), staged == files
	if t.files, err = t.commit(Worktree, files, t.head, "the files"); err != nil {
		return err
	}
	if !t.allStaged && staged != head.tree {
		if t.staged, err = t.commit(Staged, staged, t.head, "the staged versions"); err != nil {
			return err
		}
	}
	if len(t.index.unmerged) == 0 {
		return nil
	}
	stages, err := t.writeStages(ctx)
	if err == nil {
		t.conflicts, err = t.commit(Conflicts, stages, t.head, "the sides of the conflicts")
	}
	return err
}

func (t *tree) wishedName() string {
	if t.repo.store.Submodule != "" {
		return siteName(t.site) + "-" + t.repo.store.Submodule
	}
	return siteName(t.site)
}

func (t *tree) commit(kind Kind, content, parent, what string) (string, error) {
	subject := "Unreviewed checkpoint: " + what + " of " + place(t.site, t.repo.store.Submodule)
	id, err := t.repo.git.writeCommit(content, parent, subject+checkpointBody)
	if err != nil {
		return "", err
	}
	r := ref{Ref: Ref{Object: id, Kind: kind, Name: t.site, Site: t.site, RestoredTo: restoredDir + t.name}, tree: t}
	return t.repo.addRef(r, t.name), nil
}

// readPaths returns the changes that turn the index into the working tree.
func (t *tree) readPaths(ctx context.Context) (gone, present []entry, err error) {
	var untracked []string
	for _, rel := range t.paths {
		staged, tracked := t.index.byPath[rel]
		e, err := t.readPath(ctx, rel, staged)
		var refused refusal
		switch {
		case err == nil:
			present = append(present, e)
		case errors.As(err, &refused):
			t.fileNotSaved(rel, refused.Error())
		case !errors.Is(err, errAbsent):
			return nil, nil, err
		case tracked:
			gone = append(gone, t.repo.git.removal(rel))
		default:
			untracked = append(untracked, rel)
		}
	}
	return gone, present, t.listVanished(ctx, untracked)
}

func (t *tree) fileNotSaved(rel, why string) { t.repo.notSaved(t.site, words.Name(rel)+": "+why) }

// listVanished takes paths that are in neither the index nor the working tree.
// Those that HEAD has are staged deletions, and the others were there a moment ago.
func (t *tree) listVanished(ctx context.Context, absent []string) error {
	inHead := map[string]bool{}
	if len(absent) > 0 && t.head != "" {
		out, err := t.repo.git.run(ctx, "", "ls-tree", "-r", "-z", "--name-only", t.head)
		if err != nil {
			return refusal(err.Error())
		}
		for _, rel := range probe.List(out).Items() {
			inHead[rel] = true
		}
	}
	for _, rel := range absent {
		if !inHead[rel] {
			t.fileNotSaved(rel, "it vanished during the rescue")
		}
	}
	return nil
}

// inspect looks at the scratch index, for the files that git passed over and
// those that it would convert on their way out.
func (t *tree) inspect(ctx context.Context, present []entry) error {
	out, err := t.repo.git.run(ctx, "", "ls-files", "-z")
	if err != nil {
		return err
	}
	taken := probe.List(out).Items()
	var files []string
	for _, e := range present {
		if _, ok := slices.BinarySearch(taken, e.path); !ok && e.mode != parse.GitlinkMode {
			t.fileNotSaved(e.path, "git allows no such name in a commit")
		} else if e.mode == fileMode || e.mode == executableMode {
			files = append(files, e.path)
		}
	}
	t.index.intended = slices.DeleteFunc(t.index.intended, func(rel string) bool {
		_, ok := slices.BinarySearch(taken, rel)
		return !ok
	})
	// The restoring clone's own attributes are beyond knowing, and its line-end settings are overridden.
	out, err = t.repo.git.run(ctx, string(probe.ListOf(files...)), "check-attr", "--cached", "-z", "--stdin", "eol", "ident", "filter", "working-tree-encoding")
	for answer := range slices.Chunk(probe.List(out).Items(), 3) {
		value := answer[len(answer)-1]
		t.converted = t.converted || value != "unspecified" && value != "unset" && !strings.EqualFold(value, "lf")
	}
	t.converted = t.converted || err != nil
	return nil
}
