package probe

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/windows"
)

const openFlags = 0

// isolate ends git's whole process tree on cancellation: the git on PATH is a
// launcher for the real one.
func isolate(cmd *exec.Cmd, _ bool) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	cmd.Cancel = func() error {
		if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() == nil {
			return nil
		}
		return cmd.Process.Kill()
	}
}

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

// hardLink finds none: telling would mean opening every file.
func hardLink(fs.FileInfo) (fileID, bool) { return fileID{}, false }
