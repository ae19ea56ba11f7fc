package gate_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/report"
)

func ownTree(t *testing.T) reader {
	return func(w *gittest.World, o gate.Options) (report.Report, error) {
		o.Dir = w.Tree
		return gate.Worktree(t.Context(), o)
	}
}

func TestAReadingOfOneWorktreeClimbsOutOfWhatLiesInIt(t *testing.T) {
	const cloned = `ignore tmp/; git clone -q "$FORGE" tmp/dep; `
	uncommitted := codes("uncommitted")
	runStates(t, ownTree(t), map[string]state{
		"a submodule":                        {script: withLibrary + `; echo x >new; cd sub` + here, want: uncommitted},
		"a submodule, with nothing new":      {script: withLibrary + `; cd sub` + here},
		"an ignored clone":                   {script: cloned + `echo x >new; cd tmp/dep/src` + here, want: uncommitted},
		"one in the main working tree":       {script: `cd "$CLONE"; ` + cloned + `echo x >new; cd tmp/dep` + here, want: uncommitted},
		"whose own work is not waived":       {script: `cd "$CLONE"; ` + cloned + `cd tmp/dep; commit a 1` + here, want: codes("unpushed")},
		"nor hidden in output":               {script: `git clone -q "$FORGE" node_modules/a/dep; cd node_modules/a/dep; commit a 1` + here, want: codes("unpushed")},
		"a deleted directory":                {script: `echo x >new; echo "$TREE/gone/deeper" >"$ROOT/target"`, want: uncommitted},
		"but not out of a worktree":          {script: `echo x >"$CLONE/new"`},
		"nor of a clone that is not ignored": {script: `cd "$CLONE"; echo x >new; git clone -q "$FORGE" other; cd other` + here},
	})
}

func TestAReadingDoesNotClimbIntoAHomeDirectory(t *testing.T) {
	w := world(t, `cd "$CLONE"; ignore proj/; echo x >new; git clone -q "$FORGE" proj`)
	t.Setenv("HOME", w.Clone)
	w.Tree = w.Clone + "/proj"
	state{}.run(t, w, ownTree(t))
}

func TestADeletedWorktreeIsNoPartOfTheCloneAroundIt(t *testing.T) {
	w := world(t, `cd "$CLONE"; git worktree remove "$TREE"; echo x >new`)
	if _, err := ownTree(t)(w, gate.Options{NoTranscript: true}); err == nil || !strings.Contains(err.Error(), "does not exist") {
		t.Errorf("got %v", err)
	}
}

func TestClonesInsideEachOthersWorktreesEnd(t *testing.T) {
	runStates(t, removableTree(t), map[string]state{
		"two": {
			script: `git clone -q "$FORGE" one; git -C one worktree add -q --detach "$ROOT/w1"; git clone -q "$FORGE" "$ROOT/w1/two"
git -C "$ROOT/w1/two" worktree add -q --detach "$ROOT/w2"; mv one "$ROOT/w2/one"; git -C "$ROOT/w2/one" worktree repair 2>/dev/null; cd "$ROOT/w2/one"` + here,
			want: codes("unaccounted"),
		},
	})
}

// newestGitVariable names a directory with a recent git, for what the git on PATH may be too old to do.
const newestGitVariable = "CONVERGE_GATE_TEST_NEWEST_GIT"

func TestRefsThatTheConfigKeepsElsewhere(t *testing.T) {
	if dir := os.Getenv(newestGitVariable); dir != "" {
		t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	}
	for _, format := range []string{"files", "reftable"} {
		t.Run(format, func(t *testing.T) {
			w := gittest.New(t)
			w.In(w.Root, `mkdir refs; GIT_REFERENCE_BACKEND=`+format+`://$ROOT/refs git clone -q "$FORGE" moved`)
			w.Clone = w.Root + "/moved"
			if out, _ := exec.Command("git", "-C", w.Clone, "config", "extensions.refStorage").Output(); !strings.Contains(string(out), "://") {
				gittest.Skip(t, "this git keeps refs only in the git directory: name a newer one's directory in "+newestGitVariable)
			}
			state{says: `^branch main is integrated`}.run(t, w, checkClone(t))
			w.In(w.Clone, `git worktree add -q -b side "$ROOT/side"; cd "$ROOT/side"; commit a 1`)
			if w.In(w.Clone, `git rev-parse -q --verify worktrees/side/HEAD || :`) == "" {
				// This git cannot see another worktree's HEAD in moved tables, which has to be a refusal.
				if r, _ := read(t, w, gate.Options{}, checkClone(t)); !slices.Contains(blocking(r), "git-refused") {
					t.Errorf("%+v", r.Reasons())
				}
				return
			}
			state{want: codes("unpushed"), says: `^unpushed ROOT/side: branch side has 1 unpushed`}.run(t, w, checkClone(t))
		})
	}
}
