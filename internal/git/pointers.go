package git

import (
	"context"

	"github.com/converge-gate/converge-gate/internal/git/lfs"
)

// Pointers returns the Git LFS object that each of some objects stands for, by the id of its pointer.
// It leaves out the objects that are not pointers.
func (r Repository) Pointers(ctx context.Context, ids []string) (map[string]string, error) {
	objects, err := r.Describe(ctx, ids)
	if err != nil {
		return nil, err
	}
	var small []string
	for _, o := range objects {
		if o.Type == "blob" && o.Size < lfs.LargestPointer {
			small = append(small, o.ID)
		}
	}
	oids := map[string]string{}
	err = r.Read(ctx, small, func(id string, content []byte) {
		if oid, ok := lfs.ParsePointer(content); ok {
			oids[id] = oid
		}
	})
	return oids, err
}
