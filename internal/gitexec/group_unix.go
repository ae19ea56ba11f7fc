//go:build unix

package gitexec

import (
	"os/exec"
	"syscall"
	"time"
)

// unlockTime is what git gets to remove its lock files.
const unlockTime = 250 * time.Millisecond

// isolate gives git a process group of its own, and ends all of it on cancellation.
func isolate(cmd *exec.Cmd, p Process) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: p.Terminal == Background, Setsid: p.Terminal == Detached}
	cmd.Cancel = func() error {
		if p.Terminal == Foreground {
			return cmd.Process.Signal(syscall.SIGTERM) // the group is the gate's own
		}
		group := -cmd.Process.Pid
		if !p.Writes {
			return syscall.Kill(group, syscall.SIGKILL)
		}
		err := syscall.Kill(group, syscall.SIGTERM)
		time.Sleep(unlockTime)
		_ = syscall.Kill(group, syscall.SIGKILL) // usually none is left
		return err
	}
}
