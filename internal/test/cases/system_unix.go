//go:build unix

package cases

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// dropRoot gives a directory to the user nobody, and has the command run as that user.
func dropRoot(cmd *exec.Cmd, dir string) error {
	const nobody = 65534
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Lchown(path, nobody, nobody)
	})
}

func flock(f *os.File) error { return syscall.Flock(int(f.Fd()), syscall.LOCK_EX) }
