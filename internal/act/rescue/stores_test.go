//go:build unix

package rescue_test

import (
	"context"
	"strconv"
	"testing"

	"github.com/converge-gate/converge-gate/internal/act/rescue"
	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
)

func TestMoreStashEntriesTakeNoMoreCommands(t *testing.T) {
	x := start(t, "")
	var counts []int
	for _, more := range []int{1, 12} {
		x.Sh("for n in $(seq " + strconv.Itoa(more) + "); do echo x$n >>notes.txt; git stash -q; done")
		commands := 0
		counting := git.RunnerFunc(func(ctx context.Context, repo git.Repository, call git.Call) error {
			commands++
			return git.Launcher{}.Run(ctx, repo, call)
		})
		result, err := rescue.Write(t.Context(), x.check(), rescue.Options{Out: x.out + strconv.Itoa(more), Git: counting})
		if err != nil || !result.Complete() {
			t.Fatalf("got %+v, %v", result, err)
		}
		counts = append(counts, commands)
	}
	x.same("the commands for 13 entries, and for 1", counts[0], counts[1])
}

func TestLFSObjectsInAnotherStorage(t *testing.T) {
	gittest.Need(t, "git-lfs")
	for name, storage := range map[string]string{"relative": "elsewhere", "absolute": `"$ROOT/repos/store"`} {
		t.Run(name, func(t *testing.T) {
			x := start(t, `git lfs install --local >/dev/null; git config lfs.storage `+storage+`
				commit .gitattributes '*.bin filter=lfs -text'; publish; commit a.bin payload`)
			x.save()
			x.same("the restored object", "payload", x.In(x.fresh, `cat .git/lfs/objects/*/*/*`))
		})
	}
}

func TestACloneInsideTheCheckout(t *testing.T) {
	x := start(t, `git clone -q "file://$FORGE" tools; cd tools; commit a one; echo new >b`)
	x.save()
	x.sameTree(x.Tree+"/tools", "a-tools")
}
