//go:build unix

package serve

import (
	"bufio"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/report"
)

func TestTheServeCommand(t *testing.T) {
	w := gittest.New(t)
	cmd := w.Command(w.Root, gittest.Binary(t), "serve", w.Clone, "--listen", "127.0.0.1:0")
	cmd.Env = append(cmd.Env, TokenVariable+"="+token)
	out, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("it did not start", err)
	}
	defer func() { _ = cmd.Process.Kill() }()
	line, _ := bufio.NewReader(out).ReadString('\n')
	address, ok := strings.CutPrefix(strings.TrimSuffix(line, "/\n"), "serving on http://")
	if !ok {
		t.Fatalf("it printed %q", line)
	}
	if status, _ := (site{t: t, url: "http://" + address}).get("/"); status != http.StatusUnauthorized {
		t.Errorf("without the token: %d", status)
	}
	if r := (site{t: t, url: "http://me:" + token + "@" + address}).report(); r.Outcome != report.Converged || r.Space == nil {
		t.Errorf("got %+v", r)
	}
	if r := w.Gate(w.Clone, "serve", "--listen", address); r.Exit != 3 || !strings.Contains(r.Stderr, "--listen") {
		t.Errorf("on a port that is taken: %+v", r)
	}
	if r := w.Gate(w.Clone, "serve", "--listen", "127.0.0.1:0", "--allow", "all"); r.Exit != 2 {
		t.Errorf("with a bad option: %+v", r)
	}
	if err := cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); err != nil {
		t.Errorf("after SIGTERM: %v", err)
	}
}
