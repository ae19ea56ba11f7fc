package gate_test

import (
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/probe"
)

func TestOneWorktreeAsksNothingAboutOtherBranches(t *testing.T) {
	const others = `; cd "$CLONE"; git switch -q -c unrelated; commit u 1; publish; git fetch -q; git tag unrelated-tag; git switch -q main`
	for _, script := range []string{`commit a 1; publish`, `commit a 1`, `commit a 1; publish; squash_merge feat`, `echo x >new`} {
		_, probes := read(t, world(t, script+others), gate.Options{}, ownTree(t))
		for _, p := range probes {
			if p.Question.Op == probe.Refs && strings.Contains(p.Answer.Stdout, "unrelated") {
				t.Errorf("after %q, the refs are %s", script, p.Answer.Stdout)
			}
		}
	}
}

func TestOneWorktreeStillFindsItsCommitsUnderAnyRef(t *testing.T) {
	runStates(t, ownTree(t), map[string]state{
		"pushed under another name": {script: `commit a 1; git push -q origin HEAD:other`},
		"partly so":                 {script: `commit a 1; git push -q origin HEAD:other; commit a 2`, want: codes("unpushed"), says: `has 1 unpushed commit`},
		"landed on an unusual default": {
			script: onMain + `commit a 1; cd "$CLONE"; git switch -q -c prod; GIT_AUTHOR_NAME=Other commit a 1; publish; git remote set-head origin prod`,
		},
		"landed on a release branch": {script: `commit a 1; cd "$CLONE"; git switch -q -c release/1/x; GIT_AUTHOR_NAME=Other commit a 1; publish`},
		"a name above a remote's":    {script: `git push -q origin HEAD:feat/x; commit a 1`, want: codes("unpushed"), says: `^remedy converge-gate save .* refs/heads/feat$`},
		"a name under a remote's":    {script: `publish; git branch -m feat/x; git branch --unset-upstream; commit a 1`, want: codes("unpushed"), says: `^remedy converge-gate save .* refs/heads/feat/x$`},
		"a tag of the branch's name": {
			script: `git branch -m été; git tag été; git tag étés; commit a 1`, want: codes("unpushed"), says: `^remedy .*refs/heads/été`,
		},
		"an outdated ref elsewhere": {
			script: `git push -q origin main:side; commit a 1; git push -q origin HEAD:other; git -C "$FORGE" branch -q -D other; git fetch -q`, want: codes("unpushed"),
		},
	})
}
