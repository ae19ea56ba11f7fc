//go:build unix

package files

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// changeTime is the inode's, which unlike the time of the last write no program can set back.
func changeTime(name string) (int64, error) {
	var stat unix.Stat_t
	if err := unix.Lstat(name, &stat); err != nil {
		return 0, &fs.PathError{Op: "lstat", Path: name, Err: err}
	}
	return stat.Ctim.Nano(), nil
}
