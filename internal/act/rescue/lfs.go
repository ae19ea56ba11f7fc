package rescue

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/git/lfs"
	"github.com/converge-gate/converge-gate/internal/words"
)

// saveLFS copies the objects behind the pointers that no remote has. A bundle
// holds only the pointers, and Git LFS uploads an object when its pointer is pushed.
func (repo *repository) saveLFS(ctx context.Context, b *Bundle, pushed basis) error {
	c, err := repo.walk(ctx, repo.refs, pushed)
	var pointers map[string]string
	if err == nil {
		pointers, err = repo.findPointers(ctx, c)
	}
	if err != nil {
		repo.notSaved(repo.site, "its commits could not be searched for Git LFS pointers: "+err.Error())
	}
	dir := strings.TrimSuffix(b.File, ".bundle") + ".lfs"
	for _, oid := range slices.Sorted(maps.Keys(pointers)) {
		switch err := repo.copyLFS(ctx, dir, oid); {
		case errors.Is(err, errAbsent), errors.As(err, new(refusal)):
			repo.notSaved(repo.site, "the Git LFS object of "+words.Name(pointers[oid])+" ("+words.Short(oid)+"): "+err.Error())
		case err != nil:
			return err
		default:
			b.LFS = dir
		}
	}
	if b.LFS != "" {
		repo.out.keep(dir)
	}
	return nil
}

// findPointers returns a path for each LFS object that a blob of the contents names.
func (repo *repository) findPointers(ctx context.Context, c contents) (map[string]string, error) {
	oids, err := repo.git.Pointers(ctx, c.ids())
	pointers := map[string]string{}
	for _, line := range c.objects {
		if id, file, _ := strings.Cut(line, " "); oids[id] != "" {
			pointers[oids[id]] = file
		}
	}
	return pointers, err
}

func (repo *repository) copyLFS(ctx context.Context, dir, oid string) error {
	store := lfs.Store(repo.store.CommonDir, filepath.ToSlash(repo.config.Get("lfs", "", "storage")))
	from, size, err := openRegular(lfs.Path(store, oid))
	if err != nil {
		return err
	}
	defer from.Close()
	if err := repo.written.spend(size, "Git LFS object "+words.Short(oid)); err != nil {
		return err
	}
	return repo.out.write(lfs.Path(dir, oid), func(to *os.File) error {
		sum := sha256.New()
		if _, err := io.Copy(io.MultiWriter(to, sum), io.LimitReader(source{ctx, from}, size)); err != nil {
			return err
		}
		if hex.EncodeToString(sum.Sum(nil)) != oid {
			return refusal("it is damaged")
		}
		return nil
	})
}
