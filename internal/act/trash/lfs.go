package trash

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/git/lfs"
)

// An lfsStore returns the directories in which a repository may have Git LFS objects.
type lfsStore func() ([]string, error)

// lfsStoreOf reads the config only when an object is first looked for. The default directory comes
// second, since lfs.storage may have been set after an object was stored, or after a clean-up.
func lfsStoreOf(ctx context.Context, repo git.Repository) lfsStore {
	return sync.OnceValues(func() ([]string, error) {
		setting, err := repo.Text(ctx, git.Call{Op: git.ReadSetting, Values: []string{"lfs.storage"}})
		var failure *git.Failure
		if errors.As(err, &failure) && failure.Code == 1 { // it is not set
			err = nil
		}
		return []string{lfs.Store(repo.GitDir, filepath.ToSlash(setting)), lfs.Store(repo.GitDir, "")}, err
	})
}

// errNotStored means that the store lacks an object, as after git lfs prune.
var errNotStored = errors.New("the Git LFS object is not here")

// find returns the file of an object, once it has hashed it: a damaged file can have the right name and size.
func (store lfsStore) find(oid string) (string, error) {
	dirs, err := store()
	if err != nil {
		return "", err
	}
	for _, dir := range dirs {
		name := lfs.Path(dir, oid)
		if !exists(name) {
			continue
		}
		sum, err := digest(name)
		if err == nil && hex.EncodeToString(sum) != oid {
			err = fmt.Errorf("the Git LFS object %s is damaged: move it away, so that it is downloaded again", name)
		}
		return name, err
	}
	return "", errNotStored
}
