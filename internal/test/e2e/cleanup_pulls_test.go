//go:build unix

package e2e

import (
	"strings"
	"testing"
)

func TestCleanFetchesThePullRequestThatABranchIsBehind(t *testing.T) {
	w := newWorld(t, `(cd "$TREE"; commit a 1; publish)
		git clone -q -b feat "$FORGE" "$ROOT/desk"; cd "$ROOT/desk"; git config user.name Forge; git config user.email forge@example.invalid
		commit a 2; git checkout -q main; git merge -q --squash feat >/dev/null; git commit -q -m 'Add a (#7)'
		git push -q origin main feat:refs/pull/7/head :feat; git -C "$CLONE" fetch -q --prune`)
	w.contains(w.must(0, "clean", "--dry-run", "--min-idle", "0"), "the branch was deleted on the remote")

	_, transcript, _ := strings.Cut(w.Gate(w.Clone, "clean", "--fetch", "--dry-run", "--min-idle", "0").Stdout, "Transcript: ")
	w.contains(w.read(strings.TrimSpace(transcript)), `"pull-heads":["`+w.In(w.Forge, `git rev-parse refs/pull/7/head`))
	w.must(0, "verify", strings.TrimSpace(transcript))

	w.must(0, "clean", "--fetch", "--yes", "--min-idle", "0")
	w.equal("the branches", "main", w.In(w.Clone, `test ! -e "$TREE"; git branch --format='%(refname:short)'`))
}
