package files

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// lockHeld tries to lock the whole file. Closing it releases the lock.
func lockHeld(name string) (bool, error) {
	f, err := os.Open(name)
	if err != nil {
		return errors.Is(err, windows.ERROR_SHARING_VIOLATION), err
	}
	defer f.Close()
	const all = ^uint32(0)
	err = windows.LockFileEx(windows.Handle(f.Fd()),
		windows.LOCKFILE_EXCLUSIVE_LOCK|windows.LOCKFILE_FAIL_IMMEDIATELY, 0, all, all, new(windows.Overlapped))
	return errors.Is(err, windows.ERROR_LOCK_VIOLATION), err
}

func exists(pid int) bool {
	p, err := os.FindProcess(pid)
	if err != nil {
		return errors.Is(err, windows.ERROR_ACCESS_DENIED)
	}
	return p.Release() == nil
}

// hardLink reports no hard links on Windows, where that would mean opening every file.
func hardLink(fs.FileInfo) (fileID, bool) { return fileID{}, false }
