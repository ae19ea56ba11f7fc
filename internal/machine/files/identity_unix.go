//go:build unix

package files

import (
	"io/fs"
	"path/filepath"
	"syscall"
)

// finalPath follows every link in a path.
func finalPath(name string) (string, error) { return filepath.EvalSymlinks(name) }

func identityOf(name string) (fileID, error) {
	var stat syscall.Stat_t
	if err := syscall.Stat(name, &stat); err != nil {
		return fileID{}, &fs.PathError{Op: "stat", Path: name, Err: err}
	}
	return fileID{uint64(stat.Dev), stat.Ino}, nil //nolint:unconvert // narrower on macOS
}
