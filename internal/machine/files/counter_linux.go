package files

import (
	"errors"
	"slices"

	"golang.org/x/sys/unix"
)

// A linkCounter learns what a directory holds without listing it, which would cost
// as much again as git's own look for untracked files. On some file systems a
// directory has exactly two links more than it has subdirectories.
type linkCounter struct {
	root   int
	device uint64
	// links holds what was learned of each directory while its parent was counted.
	links map[string]uint64
}

func openLinkCounter(root string) *linkCounter {
	fd, err := unix.Open(root, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	c := &linkCounter{root: fd, links: map[string]uint64{}}
	var fs unix.Statfs_t
	var stat unix.Stat_t
	exact := []int64{unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.TMPFS_MAGIC}
	if unix.Fstatfs(fd, &fs) != nil || unix.Fstat(fd, &stat) != nil || !slices.Contains(exact, int64(fs.Type)) { //nolint:unconvert // narrower on some CPUs
		c.close()
		return nil
	}
	c.device = uint64(stat.Dev) //nolint:unconvert // narrower on some CPUs
	return c
}

func (c *linkCounter) close() {
	if c != nil {
		_ = unix.Close(c.root)
	}
}

// holdsOnly reports whether dir is known to have no .git and exactly these subdirectories.
func (c *linkCounter) holdsOnly(dir string, subdirs []string) bool {
	if c == nil || dir == "." || c.linksOf(dir) != uint64(2+len(subdirs)) {
		return false
	}
	var stat unix.Stat_t
	return errors.Is(unix.Fstatat(c.root, dir+"/.git", &stat, unix.AT_SYMLINK_NOFOLLOW), unix.ENOENT) &&
		!slices.ContainsFunc(subdirs, func(sub string) bool { return c.linksOf(sub) == 0 })
}

// linksOf returns zero for anything but a directory on the root's own file system.
func (c *linkCounter) linksOf(dir string) uint64 {
	var stat unix.Stat_t
	if _, known := c.links[dir]; !known && unix.Fstatat(c.root, dir, &stat, unix.AT_SYMLINK_NOFOLLOW) == nil &&
		stat.Mode&unix.S_IFMT == unix.S_IFDIR && uint64(stat.Dev) == c.device { //nolint:unconvert // narrower on some CPUs
		c.links[dir] = uint64(stat.Nlink) //nolint:unconvert // narrower on some CPUs
	}
	return c.links[dir]
}
