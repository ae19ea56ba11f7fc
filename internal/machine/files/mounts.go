package files

import (
	"context"
	"slices"

	"github.com/moby/sys/mountinfo"

	"github.com/converge-gate/converge-gate/internal/disk"
	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/probe"
)

// mounts answers with each mount point under Path, relative to it. A system with
// no table of mounts shows none. On Windows they are junctions, which are never entered.
func mounts(_ context.Context, q probe.Question, out *listing.Writer) error {
	table, err := mountinfo.GetMounts(nil)
	if err != nil && !disk.Missing(err) {
		return err
	}
	var found []string
	for _, mount := range table {
		if rel, inside := paths.Rel(q.Path, mount.Mountpoint); inside && rel != "." {
			found = append(found, rel)
		}
	}
	slices.Sort(found)
	for _, rel := range slices.Compact(found) {
		kind, err := lstat(paths.From(q.Path, rel))
		if err != nil {
			out.Deny(rel, err)
			continue
		}
		out.Add(kind, rel)
	}
	return nil
}
