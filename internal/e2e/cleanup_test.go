//go:build unix

package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/gittest"
	"github.com/converge-gate/converge-gate/report"
)

// In this forest every name that holds "kept" must stay, and every other must go.
const forest = `
	ignore .wt/
	tree() { git worktree add -q --detach "$1"; }
	for path in "$TREE/.wt/inner" "$TREE/.wt/inner/.wt/deep" .wt/fix/login .wt/gone .wt/container .wt/container/.wt/in .wt/gone-container \
		"$ROOT/outside" ".wt/it's -a \"b\";*" ".wt/$(printf 'new\nline')" .wt/expired \
		.wt/kept-dirty .wt/kept-dirty/.wt/clean .wt/kept-parent .wt/kept-parent/.wt/kept-child .wt/kept-container .wt/kept-gone .wt/kept-locked; do
		tree "$path"
	done
	mkdir "$TREE/node_modules" .wt/empty .wt/kept-plain; echo x >"$TREE/node_modules/a"; echo work >.wt/kept-plain/a
	echo work >.wt/kept-dirty/a; echo work >.wt/kept-parent/.wt/kept-child/a.env
	(cd .wt/kept-container; commit a one); (cd .wt/kept-gone; commit a two); git worktree lock .wt/kept-locked
	for name in container/.wt/in container gone-container kept-container; do containerize "$CLONE/.wt/$name"; done
	rm -r .wt/gone .wt/gone-container .wt/kept-gone .git/worktrees/expired .wt/expired/* .wt/expired/.gitignore
`

// withGateOnPath runs a command as another tool runs a hook. What is in $ROOT/bin comes first.
func (w world) withGateOnPath(dir string, command ...string) gittest.Result {
	w.t.Helper()
	line := `PATH=$ROOT/bin:$0:$PATH WORKTREE_PATH=$TREE WM_WORKTREE_PATH=$TREE exec "$@"`
	return gittest.Run(w.t, w.Command(dir, "sh", append([]string{"-c", line, filepath.Dir(gittest.Binary(w.t))}, command...)...))
}

func (w world) cleanUp(dir string, flags ...string) gittest.Result {
	w.t.Helper()
	gittest.Need(w.t, "jq")
	w.write(w.Root+"/clean-worktrees", w.documented("cleanup.md", "bash"))
	return w.withGateOnPath(dir, append([]string{gittest.Need(w.t, "bash"), w.Root + "/clean-worktrees"}, flags...)...)
}

func (w world) registrations() []string { return strings.Fields(w.In(w.Clone, "ls .git/worktrees")) }

func TestTheCleanUpRecipe(t *testing.T) {
	w := newWorld(t, forest)
	before := w.removable(gate.Options{})
	got := w.cleanUp(w.Root, "-C", w.Clone)
	w.equal("the result", gittest.Result{}, gittest.Result{Exit: got.Exit, Stderr: got.Stderr})

	w.equal("the registrations", []string{"kept-child", "kept-container", "kept-dirty", "kept-gone", "kept-locked", "kept-parent"}, w.registrations())
	w.equal("the directories", "kept-container kept-dirty kept-locked kept-parent kept-plain",
		w.In(w.Clone, `echo $(ls -A .wt) $(ls -A .claude/worktrees) $(ls -A .wt/kept-dirty/.wt) $(ls "$ROOT" | grep outside)`))

	// Whatever nothing reaches is now gone for good, and each kept site is as it was.
	w.In(w.Clone, `git reflog expire --expire=now --all; git -c gc.worktreePruneExpire=never gc -q --prune=now; git fsck --no-dangling`)
	after := w.removable(gate.Options{})
	w.expect(after, report.Keep, blockers(before)...)
	for _, s := range after.Sites {
		w.equal("what is left", true, strings.Contains(filepath.Base(s.Path), "kept"))
	}
	w.equal("the detached commits", "one\ntwo", w.In(w.Clone, `git show worktrees/kept-container/HEAD:a worktrees/kept-gone/HEAD:a`))
	w.equal("the branches", "feat\nmain", w.In(w.Clone, `git branch --format='%(refname:short)'`))
	w.equal("a second run", gittest.Result{}, w.cleanUp(w.Clone))
}

func TestTheRecipeTakesTheGatesFlags(t *testing.T) {
	w := newWorld(t, `(cd "$TREE"; commit a one; commit a two; publish); squash_merge feat`)
	state := w.snapshot(w.Clone)
	w.equal("without the waiver", gittest.Result{}, w.cleanUp(w.Clone))
	w.equal("with a mistyped one", 2, w.cleanUp(w.Clone, "--allow=sqashed").Exit)
	w.equal("while it is in use", gittest.Result{}, w.cleanUp(w.Clone, "--allow=squashed", "--min-idle=1h"))
	w.equal("the clone", state, w.snapshot(w.Clone))

	// Even a clone that is named and removable stays.
	w.cleanUp(w.Clone, "--allow=squashed", ".")
	w.equal("what is left", "a\nnotes.txt\nsrc", w.In(w.Clone, `ls; ls .claude/worktrees; test ! -e .git/worktrees/a`))
}

func TestTheRecipeKeepsWorkThatAppearsMeanwhile(t *testing.T) {
	w := newWorld(t, `git worktree add -q --detach .wt/b`)
	// Work appears in the second worktree while the first is removed.
	w.wrapGit(`case "$*" in *"worktree remove"*) echo work >"$ROOT/repos/ws/.wt/b/new"; esac`)
	w.cleanUp(w.Clone)
	w.equal("the registrations", []string{"b"}, w.registrations())
	w.equal("the work", "work\n", w.read(w.Clone+"/.wt/b/new"))
}

func TestPruneIsAsDangerousAsTheDocsSay(t *testing.T) {
	w := newWorld(t, `(cd "$TREE"; git checkout -q --detach; commit a one); containerize "$TREE"`)
	commit := w.removable(gate.Options{}).Sites[0].Head
	w.In(w.Clone, `git worktree prune; git gc -q --prune=now; if git cat-file -e `+commit+`; then exit 1; fi`)
	w.expect(w.removable(gate.Options{}), report.Unknown, "nothing-to-ask-through "+siteA)
}

func TestTheDocumentedGuards(t *testing.T) {
	w := newWorld(t, "")
	_, section, _ := strings.Cut(w.read(gittest.ProjectRoot()+"/docs/cleanup.md"), "## Guards")
	guards := regexp.MustCompile("converge-gate removable [^`']*?(\\.|PATH\")[\"']").FindAllString(section, -1)
	w.equal("the guards", 3, len(guards))
	for want, script := range []string{"", "echo work >new"} {
		w.Sh(script)
		for _, guard := range guards {
			w.equal(guard, want, w.withGateOnPath(w.Tree, "sh", "-c", guard[:len(guard)-1]).Exit)
		}
	}
}
