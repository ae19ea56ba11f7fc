package restore

import (
	"context"
	"encoding/json"
	"os"
	"testing"

	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
)

func TestMain(m *testing.M) { gittest.Main(m) }

// craft has the shell functions that write checkpoints by hand, as anybody who can push could.
const craft = `
# push_as LEAF TREE PARENT TRAILER... pushes a checkpoint. PARENT may be empty.
push_as() {
	leaf=$1 tree=$2 parent=$3; shift 3
	id=$({ printf '[skip ci] Unreviewed checkpoint\n\n'; printf 'Checkpoint-%s\n' "$@"; } | git commit-tree ${parent:+-p $parent} ${also:+-p $also} "$tree")
	git push -q --no-verify origin "+$id:refs/checkpoints/0123456789/$leaf"
}
# push_tree TREE TRAILER... pushes a tree as the files of a worktree on top of HEAD.
push_tree() { t=$1; shift; push_as "${name:-files-feat}" "$t" HEAD 'Kind: worktree' "Head: $(git rev-parse HEAD)" "$@"; }
# push_files pushes this worktree's files and its index.
push_files() {
	staged=$(git write-tree)
	also=$(git commit-tree -p HEAD -m staged "$staged")
	files=$(export GIT_INDEX_FILE="$ROOT/index"; git read-tree HEAD; git add -A; git write-tree)
	push_tree "$files" "Ref: $(git symbolic-ref -q HEAD)" 'Worktree: feat' "Staged: $staged"
	also=
}
# push_ref LEAF KIND NAME pushes HEAD as a branch or another ref.
push_ref() { push_as "$1" HEAD^{tree} HEAD "Kind: $2" "Ref: $3" "Head: $(git rev-parse HEAD)"; }
blob() { printf '%s\n' "$1" | git hash-object -w --stdin; }
`

// A scene is a world, and a second clone of its forge that stands for another machine.
type scene struct {
	*gittest.World
	t     *testing.T
	fresh string
}

func newScene(t *testing.T) *scene {
	t.Helper()
	t.Parallel()
	w := gittest.New(t)
	return &scene{World: w, t: t, fresh: w.Root + "/other/ws"}
}

// save runs a script in the worktree, with the functions of craft.
func (s *scene) save(script string) string {
	s.t.Helper()
	return s.Sh(craft + script)
}

func (s *scene) clone(flags string) {
	s.t.Helper()
	s.In(s.Root, `git clone -q `+flags+` "file://$FORGE" other/ws`)
}

func (s *scene) list() *List {
	s.t.Helper()
	if _, err := os.Stat(s.fresh); err != nil {
		s.clone("")
	}
	list, err := ListCheckpoints(s.t.Context(), git.Launcher{}, s.fresh)
	if err != nil {
		s.t.Fatal(err)
	}
	return list
}

// plan plans to restore every checkpoint, landed or not.
func (s *scene) plan() *Plan {
	s.t.Helper()
	list, plan := s.list(), NewPlan(git.Launcher{})
	plan.AddCheckpoints(s.t.Context(), list, list.Checkpoints)
	return plan
}

// restore restores every checkpoint, and fails the test unless that succeeds or fails as expected.
func (s *scene) restore(complete bool) *Plan {
	s.t.Helper()
	plan := s.plan()
	s.do(plan, complete)
	return plan
}

func (s *scene) do(plan *Plan, complete bool) {
	s.t.Helper()
	if plan.Do(s.t.Context()) != complete {
		s.t.Fatalf("want complete to be %v: %s", complete, asJSON(plan.Result))
	}
}

// newRepository returns a source that makes a repository beside the fresh clone, with the objects of the world's.
func (s *scene) newRepository(path string, trees ...Tree) Source {
	borrow := func(_ context.Context, repo git.Repository) error {
		return os.WriteFile(repo.GitDir+"/objects/info/alternates", []byte(s.Clone+"/.git/objects\n"), 0o666)
	}
	return Source{Under: s.Root + "/other", Path: path, New: true, From: "a test", Fetch: borrow, Work: Work{Trees: trees}}
}

// expect runs a script in a directory beside the fresh clone, such as "ws-feat", and compares its output.
func (s *scene) expect(dir, script, want string) {
	s.t.Helper()
	if got := s.In(s.Root+"/other/"+dir, script); got != want {
		s.t.Errorf("in %s, %s printed\n%s\nwant\n%s", dir, script, got, want)
	}
}

// treeState prints all that makes a working tree what it is.
const treeState = `git symbolic-ref -q HEAD || :; git rev-parse -q --verify HEAD || :; git ls-files --stage; git status --porcelain
find . -name .git -prune -o -type f -exec cksum {} + | sort; find . -name .git -prune -o \( -type l -o -type f -perm -100 \) -print | sort`

func asJSON[T any](value T) string {
	text, _ := json.MarshalIndent(value, "", " ") // the results have only plain fields
	return string(text)
}
