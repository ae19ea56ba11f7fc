package files

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/converge-gate/converge-gate/internal/disk"
	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/probe"
)

// identities answers with one record for each path: its kind, and the identities
// of it and of each directory above it, nearest first. For a path that is absent
// they start at the nearest directory above it that exists.
func identities(ctx context.Context, q probe.Question, out *listing.Writer) error {
	for _, name := range probe.List(q.Input).Items() {
		kind, chain, err := identify(expandHome(name))
		if err != nil {
			out.Deny(name, err)
			continue
		}
		out.Add(kind, strings.Join(chain, " "))
	}
	return ctx.Err()
}

func identify(name string) (listing.Kind, []string, error) {
	final, err := finalPath(name)
	if parent := filepath.Dir(name); disk.Missing(err) && parent != name {
		_, chain, err := identify(parent)
		return listing.Absent, chain, err
	}
	if disk.Missing(err) { // a drive or a share that is not there
		return listing.Absent, nil, nil
	}
	if err != nil {
		return listing.Denied, nil, err
	}
	info, err := os.Stat(final)
	if err != nil {
		return listing.Denied, nil, err
	}
	var chain []string
	for at, below := final, ""; at != below; at, below = filepath.Dir(at), at {
		id, err := identityOf(at)
		if err != nil {
			return listing.Denied, nil, err
		}
		chain = append(chain, fmt.Sprintf("%x:%x", id.device, id.inode))
	}
	return disk.KindOf(final, info.Mode()), chain, nil
}
