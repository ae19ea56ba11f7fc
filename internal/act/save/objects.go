package save

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/converge-gate/converge-gate/internal/git/lfs"
	"github.com/converge-gate/converge-gate/internal/secret/scan"
)

// scanned is what some objects hold, by their ids.
type scanned struct {
	secrets map[string]scan.Secrets
	// pointers has the LFS object that a blob stands for, if that object is here.
	pointers map[string]string
}

// scanObjects passes over an object that a partial clone lacks, since that came from a remote.
func (s *store) scanObjects(ctx context.Context, ids []string) (scanned, error) {
	found := scanned{map[string]scan.Secrets{}, map[string]string{}}
	if len(ids) == 0 {
		return found, nil
	}
	objects, err := s.git.Describe(ctx, slices.Compact(slices.Sorted(slices.Values(ids))))
	if err != nil {
		return found, err
	}
	var here []string
	for _, object := range objects {
		if object.Type != "" {
			here = append(here, object.ID)
		}
	}
	lfsStore := lfs.Store(s.CommonDir, filepath.ToSlash(s.config.Get("lfs", "", "storage")))
	buffered := bufio.NewReaderSize(nil, lfs.LargestPointer)
	err = s.git.Stream(ctx, here, func(id string, content io.Reader) error {
		buffered.Reset(content)
		start, _ := buffered.Peek(lfs.LargestPointer) // most are shorter, and a failure comes up again below
		oid, isPointer := lfs.ParsePointer(start)
		// A pointer is scanned too, since any text can follow its first lines.
		if err := s.scanInto(found, id, buffered); err != nil || !isPointer {
			return err
		}
		file, err := os.Open(lfs.Path(lfsStore, oid))
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		defer file.Close()
		found.pointers[id] = oid
		return s.scanInto(found, id, file)
	})
	return found, err
}

// scanInto adds the secrets in some content to those of the object with this id.
func (s *store) scanInto(found scanned, id string, content io.Reader) error {
	inside, err := scan.Content("", content)
	if len(inside) > 0 {
		maps.Copy(inside, found.secrets[id])
		found.secrets[id] = inside
	}
	return err
}
