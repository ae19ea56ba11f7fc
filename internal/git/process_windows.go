package git

import (
	"os/exec"
	"strconv"
	"syscall"
)

// isolate ends git's whole process tree on cancellation: the git on PATH is a
// launcher for the real one.
func isolate(cmd *exec.Cmd, p *process) {
	if p.terminal != foreground {
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	}
	cmd.Cancel = func() error {
		if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() == nil {
			return nil
		}
		return cmd.Process.Kill()
	}
}
