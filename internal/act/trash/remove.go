package trash

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/moby/sys/mountinfo"
)

// Mounts returns the mount points at or under a directory, given by its real path.
func Mounts(dir string) ([]string, error) {
	mounts, err := mountinfo.GetMounts(mountinfo.PrefixFilter(dir))
	var points []string
	for _, m := range mounts {
		points = append(points, m.Mountpoint)
	}
	return points, err
}

// Delete removes what a selection names under a directory, and the directories that this
// leaves empty. It goes on past a failure, and never through a symlink, a junction or a mount.
func (m Machine) Delete(ctx context.Context, dir string, goes *Selection) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return fmt.Errorf("%s is no directory", dir)
	}
	mounts, err := Mounts(dir)
	if err != nil {
		return err
	}
	if slices.Contains(mounts, dir) {
		return fmt.Errorf("%s is a mount point", dir)
	}
	// Through a root no name leads outside, even if a directory is swapped for a symlink meanwhile.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	r := remover{Machine: m, top: dir, goes: goes, mounts: mounts}
	r.clear(ctx, root, ".", false)
	return cmp.Or(ctx.Err(), r.err)
}

// removeAll is for the gate's own directories.
func (m Machine) removeAll(ctx context.Context, dir string) error {
	if !exists(dir) {
		return nil
	}
	if err := m.Delete(ctx, dir, &Selection{everything: true}); err != nil {
		return err
	}
	return m.remove(dir)
}

type remover struct {
	Machine
	top    string
	goes   *Selection
	mounts []string
	// err is the first failure.
	err error
}

// clear deletes what is selected in a directory, and reports whether the directory itself should be removed.
func (r *remover) clear(ctx context.Context, dir *os.Root, rel string, parentInOutput bool) bool {
	entries, err := readDir(dir)
	if err != nil {
		r.fail(rel, err)
		return false
	}
	inOutput := r.goes.InOutput(rel, entries, parentInOutput)
	left := len(entries)
	// Delete the files after the subdirectories. If this run is interrupted, a file such as CACHEDIR.TAG is how the
	// next one knows that the directory is disposable.
	for _, entry := range entries {
		if entry.IsDir() && ctx.Err() == nil && r.clearChild(ctx, dir, Below(rel, entry.Name()), entry.Name(), inOutput) {
			left--
		}
	}
	for _, entry := range entries {
		file := Below(rel, entry.Name())
		if !entry.IsDir() && ctx.Err() == nil && r.goes.takes(file, inOutput) && r.unlink(dir, file, entry.Name()) {
			left--
		}
	}
	return left == 0 && (inOutput || len(entries) > 0)
}

// clearChild reports whether the directory is gone.
func (r *remover) clearChild(ctx context.Context, parent *os.Root, rel, name string, parentInOutput bool) bool {
	if !parentInOutput && !r.goes.output[rel] && !r.goes.above[rel] {
		return false
	}
	if slices.Contains(r.mounts, r.top+"/"+rel) {
		r.fail(rel, errors.New("it is a mount point"))
		return false
	}
	dir, err := parent.OpenRoot(name)
	if errors.Is(err, fs.ErrPermission) && r.goes.everything && parent.Chmod(name, 0o700) == nil {
		dir, err = parent.OpenRoot(name)
	}
	if err != nil {
		r.fail(rel, err)
		return false
	}
	empty := r.clear(ctx, dir, rel, parentInOutput)
	dir.Close()
	return empty && r.unlink(parent, rel, name)
}

// unlink makes the directory writable if it has to, as Go's module cache and Bazel's output need.
func (r *remover) unlink(dir *os.Root, rel, name string) bool {
	err := r.before("remove", r.top+"/"+rel)
	if err == nil {
		err = dir.Remove(name)
	}
	if errors.Is(err, fs.ErrPermission) && makeWritable(dir) {
		err = dir.Remove(name)
	}
	if err != nil {
		r.fail(rel, err)
	}
	return err == nil
}

func makeWritable(dir *os.Root) bool {
	info, err := dir.Stat(".")
	return err == nil && info.Mode()&0o200 == 0 && dir.Chmod(".", info.Mode()|0o700) == nil
}

func (r *remover) fail(rel string, err error) {
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	if r.err == nil {
		r.err = fmt.Errorf("could not delete %s: %w", r.top+"/"+rel, err)
	}
}

// readDir opens the directory by its path as well as through the root: in a root, Go
// would look up every entry a second time. A name that is not the root's is then just not found.
func readDir(dir *os.Root) ([]fs.DirEntry, error) { return os.ReadDir(dir.Name()) }

// DeleteWithTop is [Machine.Delete], and also removes the directory itself if nothing is left in it.
func (m Machine) DeleteWithTop(ctx context.Context, dir string, goes *Selection) error {
	if err := m.Delete(ctx, dir, goes); err != nil {
		return err
	}
	left, err := os.ReadDir(dir)
	if err != nil || len(left) > 0 {
		return err
	}
	return m.remove(dir)
}
