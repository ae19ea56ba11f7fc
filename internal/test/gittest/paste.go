package gittest

import (
	"os"
	"path/filepath"
)

// Paste runs a command that the gate printed, as a person would: in a shell, outside the repository,
// and with the built gate on the PATH.
func (w *World) Paste(command string) Result {
	w.t.Helper()
	cmd := w.Command(w.Root, "sh", "-c", command)
	cmd.Env = append(cmd.Env, "PATH="+filepath.Dir(Binary(w.t))+string(os.PathListSeparator)+os.Getenv("PATH"))
	return Run(w.t, cmd)
}
