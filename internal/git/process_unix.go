//go:build unix

package git

import (
	"os/exec"
	"syscall"
	"time"
)

// unlockTime is what git gets to remove its lock files.
const unlockTime = 250 * time.Millisecond

// isolate gives git a process group of its own, and ends all of it on cancellation.
func isolate(cmd *exec.Cmd, p *process) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: p.terminal == background, Setsid: p.terminal == detached}
	cmd.Cancel = func() error {
		if p.terminal == foreground {
			return cmd.Process.Signal(syscall.SIGTERM) // the group is the gate's own
		}
		group := -cmd.Process.Pid
		if !p.writes {
			return syscall.Kill(group, syscall.SIGKILL)
		}
		err := syscall.Kill(group, syscall.SIGTERM)
		time.Sleep(unlockTime)
		_ = syscall.Kill(group, syscall.SIGKILL) // usually none is left
		return err
	}
}
