package clean

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/converge-gate/converge-gate/internal/test/gittest"
)

// BenchmarkClean times clean of 72 finished worktrees with 10,000 disposable files each, and rm -rf of the same.
func BenchmarkClean(b *testing.B) {
	const worktrees, dirs, filesEach = 72, 500, 20
	build := func() *gittest.World {
		w := gittest.New(b)
		w.In(w.Clone, `git worktree remove "$TREE"`)
		for n := range worktrees {
			tree := fmt.Sprintf("%s/.claude/worktrees/w%d", w.Clone, n)
			w.In(w.Clone, "git worktree add -q "+tree)
			for d := range dirs {
				fill(b, fmt.Sprintf("%s/node_modules/package-%d", tree, d), filesEach)
			}
		}
		w.In(w.Root, "sync")
		return w
	}
	var cleaning, removing time.Duration
	var peakKiB int64
	for b.Loop() {
		w := build()
		// The files are new, so the idle time is off. Sizes are measured all the same.
		gate := w.Command(w.Clone, gittest.Binary(b), "clean", "--yes", "--min-idle", "0")
		cleaning += timed(b, gate)
		peakKiB = max(peakKiB, gate.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		if left := w.In(w.Clone, `ls .claude/worktrees; find .git/converge-gate -name node_modules`); left != "" {
			b.Fatalf("clean left %s", left)
		}
		w = build()
		removing += timed(b, w.Command(w.Clone, "rm", "-rf", ".claude/worktrees"))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(cleaning.Seconds()/float64(b.N), "clean-s")
	b.ReportMetric(removing.Seconds()/float64(b.N), "rm-s")
	b.ReportMetric(cleaning.Seconds()/removing.Seconds(), "x-rm")
	b.ReportMetric(float64(peakKiB)/1024, "peak-MiB")
}

func timed(b *testing.B, cmd *exec.Cmd) time.Duration {
	start := time.Now()
	if r := gittest.Run(b, cmd); r.Exit != 0 {
		b.Fatalf("%+v", r)
	}
	return time.Since(start)
}

func fill(b *testing.B, dir string, files int) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		b.Fatal(err)
	}
	for n := range files {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("module-%d.js", n)), []byte("module.exports = {}\n"), 0o666); err != nil {
			b.Fatal(err)
		}
	}
}
