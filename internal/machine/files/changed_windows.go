package files

import (
	"os"
	"syscall"
)

// changeTime takes the time of creation into account, since a copy keeps its original's time of the last write.
func changeTime(name string) (int64, error) {
	info, err := os.Lstat(name)
	if err != nil {
		return 0, err
	}
	times := info.Sys().(*syscall.Win32FileAttributeData)
	return max(times.LastWriteTime.Nanoseconds(), times.CreationTime.Nanoseconds()), nil
}
