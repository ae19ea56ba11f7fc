package cli_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
)

// The rows of this clone are 1 .wt/a, 2 .wt/a/.wt/in, 3 .wt/b, 4 branch old, and 5 the worktree feat, which stays.
const fiveRows = `echo work >"$TREE/new.py"; echo .wt/ >>.git/info/exclude; git branch old
	git worktree add -q -b a .wt/a; git worktree add -q -b in .wt/a/.wt/in; git worktree add -q -b b .wt/b`

func TestPickingRows(t *testing.T) {
	const all = "a b feat in main old"
	for _, c := range gittest.SampleList([]struct {
		typed string
		exit  int
		left  string
		says  []string
	}{
		{"y\n", 0, "feat main", []string{"removed 3 worktrees and 4 branches"}},
		{"n\n", 1, all, []string{"nothing was removed"}},
		{"3 4\n", 0, "a feat in main", []string{"removed 1 worktree and 2 branches"}},
		{"2,4\n", 0, "a b feat main", nil},
		{"1-3\n", 0, "feat main old", nil},
		{"3 9\n0\n3 5\n1\n4-3\n,\nall\n3\x04\x04", 1, all, []string{
			"there is no row 9", "there is no row 0", "row 5 stays: 1 uncommitted file", "row 2 inside it", "answer y for all",
		}},
		{"3-5\n4\n", 0, "a b feat in main", []string{"row 5 stays", "removed 1 branch,"}},
	}) {
		t.Run(fmt.Sprintf("%q", c.typed), func(t *testing.T) {
			t.Parallel()
			w := gittest.New(t)
			w.In(w.Clone, fiveRows)
			screen, shown := terminal(t)
			if err := unix.IoctlSetWinsize(int(screen.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 80}); err != nil {
				t.Fatal(err)
			}
			cmd := w.Command(w.Clone, gittest.Binary(t), "clean", "--min-idle=0")
			cmd.Env = append(cmd.Env, "TERM=xterm", "NO_COLOR=1")
			cmd.Stdin, cmd.Stdout, cmd.Stderr = keyboard(t, c.typed), screen, screen
			_ = cmd.Run() // the exit code is tested below
			text := shown()
			left := w.In(w.Clone, `echo $(git for-each-ref --format='%(refname:short)' refs/heads)`)
			if cmd.ProcessState.ExitCode() != c.exit || left != c.left {
				t.Fatalf("exit %d, and %q is left, after:\n%s", cmd.ProcessState.ExitCode(), left, text)
			}
			for branch, dir := range map[string]string{"a": ".wt/a", "in": ".wt/a/.wt/in", "b": ".wt/b"} {
				if there := w.In(w.Clone, "if test -d "+dir+"; then echo yes; fi") != ""; there != strings.Contains(" "+left+" ", " "+branch+" ") {
					t.Errorf("%s and its branch were parted", dir)
				}
			}
			for _, want := range append(c.says, "[y/N, or rows such as 1 3-5]") {
				if !strings.Contains(text, want) {
					t.Errorf("%q is missing from:\n%s", want, text)
				}
			}
			for _, line := range regexp.MustCompile(`(?m)^[ 0-9#][^\r]*`).FindAllString(text, -1) {
				if reporttext.Cells(line) > 80 && !strings.Contains(line, w.Root) {
					t.Errorf("wider than the terminal: %s", line)
				}
			}
			named := regexp.MustCompile(`Transcript: (\S+)`).FindStringSubmatch(text)
			if named == nil || w.Gate(w.Root, "verify", named[1]).Exit != 0 {
				t.Errorf("no stored transcript is named in:\n%s", text)
			}
		})
	}
}
