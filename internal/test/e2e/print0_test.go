//go:build unix

package e2e

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/internal/test/gittest"
)

func (w world) printed(exit int, dir string, args ...string) []string {
	w.t.Helper()
	got := w.Gate(dir, append([]string{"removable", "--print0"}, args...)...)
	names := strings.Split(got.Stdout, "\x00")
	w.equal("all but the names", gittest.Result{Exit: exit}, gittest.Result{Exit: got.Exit, Stdout: names[len(names)-1], Stderr: got.Stderr})
	return slices.Sorted(slices.Values(names[:len(names)-1]))
}

func TestPrint0GivesTheOutermostDirectories(t *testing.T) {
	w := newWorld(t, `
		for path in "$TREE/.wt/inner" "$TREE-b" .wt/kept .wt/kept/.wt/clean .wt/parent .wt/parent/.wt/dirty .wt/gone "$ROOT/outside"; do
			git worktree add -q --detach "$path"
		done
		echo work >.wt/kept/new; echo work >.wt/parent/.wt/dirty/new; rm -r .wt/gone`)
	w.equal("every site", []string{w.Root + "/outside", w.Tree, w.Tree + "-b", w.Clone + "/.wt/kept/.wt/clean"}, w.printed(1, w.Clone))
	w.equal("a site named with its child", []string{w.Tree}, w.printed(0, w.Clone+"/.claude", "worktrees/a/.wt/inner", "worktrees/a/", "worktrees/a"))
	w.equal("a parent that its child keeps", []string{}, w.printed(1, w.Clone, ".wt/parent"))
	w.equal("a directory that is gone", []string{}, w.printed(0, w.Clone, ".wt/gone"))
}

func TestPrint0KeepsOddNamesAsTheyAre(t *testing.T) {
	w := newWorld(t, "")
	want := []string{w.Tree}
	names := []string{"a b", `it's "a"`, "-rf", "a\nb", "a;$(b)*", `back\slash`, "##[error]", "\x1b[31m"}
	if runtime.GOOS == "linux" { // other file systems refuse such names
		names = append(names, "caf\xe9")
	}
	for _, name := range names {
		want = append(want, w.Clone+"/.wt/"+name)
		w.equal("adding "+name, 0, gittest.Run(t, w.Command(w.Clone, "git", "worktree", "add", "--detach", ".wt/"+name)).Exit)
	}
	slices.Sort(want)
	w.equal("the names", want, w.printed(0, w.Clone))
}

func TestPrint0SaysOnStderrWhatWentWrong(t *testing.T) {
	w := newWorld(t, `echo junk >.git/worktrees/a/index`)
	got := w.Gate(w.Clone, "removable", "--print0")
	w.equal("the result", gittest.Result{Exit: 3}, gittest.Result{Exit: got.Exit, Stdout: got.Stdout})
	w.contains(got.Stderr, siteA, "index")
}
