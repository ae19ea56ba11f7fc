package files

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/converge-gate/converge-gate/internal/disk"
	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/probe"
)

// mostRefFiles limits the walk. With more files than this, it is quicker to have git list the refs again.
const mostRefFiles = 200

var errNoDigest = errors.New("the refs have no digest")

// refFiles gives a digest of the files and directories in which git keeps the refs. Git never writes into such
// a file: it renames a new one over it, which changes the file's identity and its directory's time.
//
// It gives no record if there are many files, or if one is a symlink or cannot be looked at.
func refFiles(ctx context.Context, q probe.Question, out *listing.Writer) error {
	digest, seen := sha256.New(), 0
	add := func(name string, entry fs.DirEntry, err error) error {
		if entry == nil && disk.Missing(err) { // a repository need not have packed-refs or reftable
			return nil
		}
		seen++
		if err != nil || seen > mostRefFiles || !entry.IsDir() && !entry.Type().IsRegular() {
			return errNoDigest
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		id, err := identityOf(name)
		fmt.Fprintln(digest, name, id.inode, info.ModTime().UnixNano(), info.Size())
		return err
	}
	for _, name := range []string{"refs", "packed-refs", "reftable"} {
		if filepath.WalkDir(q.Path+"/"+name, add) != nil {
			return ctx.Err()
		}
	}
	out.Add(listing.Value, fmt.Sprintf("%x", digest.Sum(nil)[:12]))
	return ctx.Err()
}
