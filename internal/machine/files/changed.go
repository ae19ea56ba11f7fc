package files

import (
	"context"
	"io/fs"
	"path/filepath"
	"strconv"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/probe"
)

// changed answers with one record for each path: absent, denied, or a time.
func changed(ctx context.Context, q probe.Question, out *listing.Writer) error {
	for _, rel := range probe.List(q.Input).Items() {
		name := paths.Join(q.Path, rel)
		if kind, _ := lstat(name); kind == listing.Absent {
			out.Add(kind, "")
			continue
		}
		if newest, err := newestChange(ctx, name); err != nil {
			out.Deny(rel, err)
		} else {
			out.Add(listing.Value, strconv.FormatInt(newest, 10))
		}
	}
	return ctx.Err()
}

// newestChange follows no symlink.
func newestChange(ctx context.Context, top string) (int64, error) {
	var newest int64
	err := filepath.WalkDir(top, func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		at, err := changeTime(name)
		if err != nil {
			return err
		}
		newest = max(newest, at)
		return ctx.Err()
	})
	return newest, err
}
