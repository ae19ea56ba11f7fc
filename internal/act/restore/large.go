package restore

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/converge-gate/converge-gate/internal/disk"
	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/git/lfs"
	"github.com/converge-gate/converge-gate/internal/words"
)

// lfsDriver is the filter of Git LFS. Restore never runs it on saved files, since it would contact
// the server that their .lfsconfig names. It downloads through the clone's own settings instead.
const lfsDriver = "lfs"

// A largeFile is a file that Git LFS keeps.
type largeFile struct {
	entry
	// oid is the SHA-256 of its content, and object the file that has that content.
	oid, object string
}

// findLargeFiles takes the files of Git LFS out of those that git writes, and downloads their
// objects. A file whose object cannot be had is written as its pointer.
func (c *checkout) findLargeFiles(ctx context.Context) error {
	files := c.byFilter[lfsDriver]
	delete(c.byFilter, lfsDriver)
	if len(files) == 0 {
		return nil
	}
	oids, err := c.clone.git.Pointers(ctx, idsOf(files))
	if err != nil {
		return err
	}
	store, err := c.clone.lfsStore(ctx)
	if err != nil {
		return err
	}
	var wanted []largeFile
	for _, file := range files {
		if oid, ok := oids[file.ID]; ok {
			wanted = append(wanted, largeFile{file, oid, lfs.Path(store, oid)})
		} else {
			c.byFilter[""] = append(c.byFilter[""], file)
		}
	}
	why := c.downloadLarge(ctx, wanted)
	var pointers []string
	for _, file := range wanted {
		if file.isStored() {
			c.large = append(c.large, file)
		} else {
			c.byFilter[""] = append(c.byFilter[""], file.entry)
			pointers = append(pointers, file.path)
		}
	}
	if len(pointers) > 0 {
		c.lacks("these are only Git LFS pointers, since "+why, pointers)
	}
	return ctx.Err()
}

// lfsStore returns the directory in which Git LFS keeps the clone's objects.
func (c clone) lfsStore(ctx context.Context) (string, error) {
	storage, err := c.setting(ctx, "lfs.storage")
	return lfs.Store(c.commonDir, filepath.ToSlash(storage)), err
}

// downloadLarge fetches the objects that are missing, and returns the reason to give for any that still are.
func (c *checkout) downloadLarge(ctx context.Context, files []largeFile) (why string) {
	if c.offline {
		return "their objects are not here, and git lfs pull has to fetch them"
	}
	isMissing := func(file largeFile) bool {
		_, err := os.Stat(file.object)
		return err != nil
	}
	if slices.ContainsFunc(files, isMissing) {
		call := git.Call{Op: git.FetchLFS, Remote: cmp.Or(c.remote, "origin"), Revisions: []string{cmp.Or(c.Files, c.Head)}}
		if err := c.clone.git.Run(ctx, call); err != nil {
			return "the download failed (" + words.Line(err.Error()) + ")"
		}
	}
	return "their objects are damaged, or lfs.fetchexclude leaves them out"
}

// isStored reports whether the file's object is there and has the right content.
func (f largeFile) isStored() bool {
	from, _, err := disk.Open(f.object)
	if err != nil {
		return false
	}
	defer from.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, from)
	return err == nil && hex.EncodeToString(sum.Sum(nil)) == f.oid
}

func (c *checkout) writeLarge(root *os.Root) error {
	for _, file := range c.large {
		from, _, err := disk.Open(file.object)
		if err != nil {
			return err
		}
		err = createFile(root, file.entry, from)
		_ = from.Close() // it was only read
		if err != nil {
			return err
		}
	}
	return nil
}
