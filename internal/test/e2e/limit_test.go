//go:build linux

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/report"
)

// capped runs the gate with 1.5 GiB of data and a minute of processor time.
// Past either it dies, and prints no report.
func (w world) capped(env []string, args ...string) report.Report {
	w.t.Helper()
	script := `ulimit -d 1572864 && ulimit -t 60 && exec "$@" --format=json`
	cmd := w.Command(w.Clone, "sh", append([]string{"-c", script, "sh", gittest.Binary(w.t)}, args...)...)
	cmd.Env = append(cmd.Env, env...)
	return w.decode(gittest.Run(w.t, cmd))
}

func (w world) overLimit(r report.Report, limit string) {
	w.t.Helper()
	if r.Outcome != report.Unknown || !strings.Contains(messages(r), "limit: ") || !strings.Contains(messages(r), limit) {
		w.t.Errorf("the outcome is %s, want unknown for the limit of %s:\n%.2000s", r.Outcome, limit, messages(r))
	}
}

func (w world) makeDirs(parent string, count int) {
	for i := range count {
		if err := os.MkdirAll(fmt.Sprintf("%s/%d", parent, i), 0o755); err != nil {
			w.t.Fatal(err)
		}
	}
}

func TestTheLimitOnSites(t *testing.T) {
	w := newWorld(t, "")
	w.makeDirs(w.Tree+"/.wt", 10_001)
	for _, args := range [][]string{{"check"}, {"removable"}, {"removable", w.Tree}} {
		r := w.capped(nil, args...)
		w.overLimit(r, "10,000")
		w.equal("what may be deleted", 0, len(r.Outermost()))
	}
}

func TestTheLimitOnRegistrations(t *testing.T) {
	w := newWorld(t, "")
	w.makeDirs(w.Clone+"/.git/worktrees", 10_000)
	r := w.capped(nil, "removable")
	w.overLimit(r, "10,000")
	w.equal("what may be deleted", 0, len(r.Outermost()))
}

func TestTheLimitOnNesting(t *testing.T) {
	w := newWorld(t, `cd "$TREE"; for level in $(seq 2 64); do git worktree add -q --detach n; cd n; done`)
	w.expect(w.capped(nil, "removable", w.Tree), report.Removable)
	w.In(w.Tree+strings.Repeat("/n", 63), `git worktree add -q --detach n`)
	w.overLimit(w.capped(nil, "removable", w.Tree), "64 levels")
}

func TestTheLimitOnOneAnswer(t *testing.T) {
	w := newWorld(t, "")
	endless := w.wrapGit(`case "$*" in *" status "*) exec cat /dev/zero; esac`)
	w.overLimit(w.capped([]string{endless}, "removable", w.Tree), "256 MiB")
}

// The files are sparse, and take no disk.
func TestHugeFilesAreNeverHeldInMemory(t *testing.T) {
	w := newWorld(t, `truncate -s 8G "$TREE/untracked" "$TREE/a.env" .git/worktrees/a/locked; mkdir -p .wt/b; truncate -s 8G .wt/b/.git`)
	w.expect(w.capped(nil, "check", "--size"), report.Unconverged, "uncommitted "+siteA, "ignored "+siteA, "locked "+siteA, "unaccounted .wt/b")
}
