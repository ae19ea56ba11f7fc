package save

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/converge-gate/converge-gate/internal/act/lfs"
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
	buffered := bufio.NewReaderSize(nil, lfs.LargestPointer)
	err = s.git.Stream(ctx, here, func(id string, content io.Reader) error {
		buffered.Reset(content)
		content = buffered
		start, _ := buffered.Peek(lfs.LargestPointer) // most are shorter, and a failure comes up again below
		if oid, ok := lfs.Pointer(start); ok {
			file, err := os.Open(lfs.Storage(s.CommonDir, s.config) + "/" + lfs.Path(oid))
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			} else if err != nil {
				return err
			}
			defer file.Close()
			found.pointers[id], content = oid, file
		}
		inside, err := s.scanner.Scan(content)
		if len(inside) > 0 {
			found.secrets[id] = inside
		}
		return err
	})
	return found, err
}
