package machine_test

import (
	"slices"
	"testing"

	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/probe"
)

func TestTheDigestOfTheRefFilesShowsEveryWrite(t *testing.T) {
	const refs = `commit a 1; git branch packed; git pack-refs --all; git branch loose; git branch deep/er/branch
		find .git -exec touch -t 202001010000 {} +`
	for name, c := range map[string]struct {
		script  string
		changes bool
	}{
		"reading":                    {`git status; git for-each-ref; git log`, false},
		"a staged file":              {`echo 2 >a; git add a`, false},
		"a commit":                   {`commit a 2`, true},
		"a moved branch":             {`git branch -f deep/er/branch HEAD~`, true},
		"a moved packed branch":      {`git branch -f packed HEAD~`, true},
		"a deleted packed branch":    {`git branch -D packed`, true},
		"a branch that moves back":   {`git branch -f loose HEAD~; git branch -f loose HEAD`, true},
		"a stash entry that is gone": {`echo 2 >a; git stash -q; git stash pop -q`, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := gittest.New(t)
			w.In(w.Clone, refs)
			q := probe.Question{Op: probe.RefFiles, Path: w.Clone + "/.git"}
			before := list(t, q)
			w.In(w.Clone, c.script)
			if after := list(t, q); len(before) != 1 || slices.Equal(before, after) == c.changes {
				t.Errorf("the digest was %q, and is %q", before, after)
			}
		})
	}
}

func TestRefFilesThatCannotBeWatchedHaveNoDigest(t *testing.T) {
	for name, script := range map[string]string{
		"refs in another directory": `mv .git/refs ../refs; ln -s ../../refs .git/refs`,
		"a ref that is a symlink":   `ln -s ../../HEAD .git/refs/link`,
		"many files":                `for i in $(seq 200); do : >.git/refs/$i; done`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := gittest.New(t)
			w.In(w.Clone, script)
			if got := list(t, probe.Question{Op: probe.RefFiles, Path: w.Clone + "/.git"}); len(got) != 0 {
				t.Errorf("the answer is %q", got)
			}
		})
	}
}
