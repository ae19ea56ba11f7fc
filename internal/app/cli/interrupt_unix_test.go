//go:build unix

package cli_test

import (
	"os"
	"testing"
	"time"

	"github.com/converge-gate/converge-gate/internal/test/gittest"
)

func TestASecondInterruptEndsACommandThatWaits(t *testing.T) {
	w := gittest.Empty(t)
	w.In(w.Root, "mkfifo pipe")
	cmd := w.Command(w.Root, gittest.Binary(t), "verify", "pipe")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// This returns once the command has the other end, and so has set up its signals. It then waits for a first byte.
	pipe, err := os.OpenFile(w.Root+"/pipe", os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	// Signals that come together count as one, so they are sent until it ends.
	for sent := 1; sent <= 1000; sent++ {
		_ = cmd.Process.Signal(os.Interrupt) // it may just have ended
		select {
		case <-ended:
			if code := cmd.ProcessState.ExitCode(); code != 130 || sent < 2 {
				t.Errorf("it exits %d after %d interrupts", code, sent)
			}
			return
		case <-time.After(50 * time.Millisecond):
		}
	}
	t.Error("it does not end")
}
