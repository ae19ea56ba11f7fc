package trash

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path"

	"github.com/converge-gate/converge-gate/internal/format/journal"
	"github.com/converge-gate/converge-gate/internal/git"
)

// remake makes the deleted tracked files again while the tree is still in the trash, so that nobody
// sees it half done. A file gets its name only once it is whole, so one that is there is left as it is.
func (e *Entry) remake(ctx context.Context, i int) error {
	if !exists(e.part(i, provedFile)) {
		return nil
	}
	byTree, err := e.readRecipes(i)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(e.part(i, "."))
	if err != nil {
		return err
	}
	defer root.Close()
	for n, tree := range e.Worktrees[i].Trees {
		m := maker{Entry: e, worktree: i, tree: tree, root: root, repo: e.repositoryOf(i, tree, e.part(i, journal.Files))}
		if err := m.makeAll(ctx, byTree[n]); err != nil {
			return err
		}
	}
	return nil
}

// A maker makes the files of one tree.
type maker struct {
	*Entry
	worktree int
	tree     journal.Tree
	repo     git.Repository
	// root is the worktree's directory in the entry. No name leads out of it.
	root *os.Root
}

// name returns where a file belongs, from the root.
func (m maker) name(r recipe) string { return path.Join(journal.Files, string(m.tree.Path), r.path) }

func (m maker) makeAll(ctx context.Context, recipes []recipe) error {
	var fromBlobs, toDownload []recipe
	store := lfsStoreOf(ctx, m.repo)
	for _, r := range recipes {
		switch {
		case exists(m.part(m.worktree, m.name(r))):
		case r.form != asLFS:
			fromBlobs = append(fromBlobs, r)
		default:
			object, err := store.find(r.object)
			if errors.Is(err, errNotStored) {
				toDownload = append(toDownload, r)
				continue
			} else if err != nil {
				return err
			}
			if err := m.copyFrom(object, r); err != nil {
				return err
			}
		}
	}
	if err := m.makeFromBlobs(ctx, fromBlobs); err != nil {
		return err
	}
	return m.download(ctx, toDownload)
}

func (m maker) makeFromBlobs(ctx context.Context, recipes []recipe) error {
	if len(recipes) == 0 {
		return nil
	}
	var ids []string
	for _, r := range recipes {
		ids = append(ids, r.object)
	}
	blobs, err := m.repo.Describe(ctx, ids)
	if err != nil {
		return err
	}
	next := -1
	return m.repo.Stream(ctx, ids, func(_ string, content io.Reader) error {
		next++
		return m.makeFile(recipes[next], content, blobs[next].Size)
	})
}

// download is for what git lfs prune has dropped since. It has git check the files out in a scratch directory.
func (m maker) download(ctx context.Context, recipes []recipe) error {
	if len(recipes) == 0 {
		return nil
	}
	repo := m.repo
	repo.WorkTree, repo.Index = m.part(m.worktree, downloadDir), m.part(m.worktree, indexFile)
	var names []string
	for _, r := range recipes {
		names = append(names, r.path)
	}
	if err := errors.Join(m.mkdirAll(repo.WorkTree, 0o700), m.remove(repo.Index+".lock")); err != nil {
		return err
	}
	if err := repo.Run(ctx, git.Call{Op: git.FillIndex, Revisions: []string{m.tree.Head}}); err != nil {
		return err
	}
	if err := repo.Run(ctx, git.Call{Op: git.CheckOutFiles, Input: git.Records(names)}); err != nil {
		return err
	}
	for _, r := range recipes {
		if err := m.copyFrom(repo.WorkTree+"/"+r.path, r); err != nil {
			return err
		}
	}
	return nil
}

func (m maker) copyFrom(source string, r recipe) error {
	f, err := os.Open(source)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	return m.makeFile(r, f, info.Size())
}

// makeFile is given the content of the recipe's object, and its size: a git that dies just ends the content early.
func (m maker) makeFile(r recipe, content io.Reader, size int64) error {
	if err := m.before("write", m.part(m.worktree, m.name(r))); err != nil {
		return err
	}
	if err := m.root.MkdirAll(path.Dir(m.name(r)), 0o777); err != nil {
		return err
	}
	if r.form == asLink || r.form == asCRLF {
		data := make([]byte, size)
		_, err := io.ReadFull(content, data)
		if err != nil {
			return err
		}
		if r.form == asLink {
			return m.root.Symlink(string(data), m.name(r))
		}
		data = withCRLF(data)
		content, size = bytes.NewReader(data), int64(len(data))
	}
	if err := m.root.RemoveAll(makingFile); err != nil {
		return err
	}
	f, err := m.root.Create(makingFile)
	if err != nil {
		return err
	}
	_, err = io.CopyN(f, content, size)
	err = errors.Join(err, f.Chmod(r.perm), f.Close())
	if err != nil {
		return err
	}
	return m.root.Rename(makingFile, m.name(r))
}
