//go:build unix

package e2e

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/act/save"
	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/report"
)

// fakeToken is a script whose function prints a made-up token, with $1 in it.
const fakeToken = `token() { printf 'gh%s_%s%030d\n' p "$1" 0; }
`

// encrypting is a script after which *.sec goes through a filter that stands in for a cipher.
const encrypting = `
	git config filter.crypt.clean 'tr A-Z N-ZA-M'; git config filter.crypt.smudge 'tr A-Z N-ZA-M'
	commit .gitattributes '*.sec filter=crypt'; publish
`

func TestSaveHoldsBack(t *testing.T) {
	t.Parallel()
	for _, c := range append(withheldCases(), []withheldCase{
		{"a token in a file", fakeToken + `token HELD >config.js; echo WORK1 >new`, []string{"config.js (likely secret: it holds a GitHub token"}},
		{"a token that is only staged", fakeToken + `token HELD >a; git add a; echo clean >a; echo WORK1 >new`, []string{"a (likely secret"}},
		{"a private key", `printf -- '-----BEGIN %s KEY-----\nHELD\n' PRIVATE >notes.txt; echo WORK1 >new`, []string{"a private key"}},
		{"a token in an earlier commit", fakeToken + `echo WORK1 >new; cd "$TREE"; commit a "$(token HELD)"; commit a clean; echo x >b`,
			[]string{"its commits have a (likely secret"}},
		{"a secret's name in a commit", `cd "$TREE"; commit prod.env HELD; git rm -q prod.env; git commit -q -m oops`, []string{"prod.env"}},
		{"a token in a message", fakeToken + `git commit -q --allow-empty -m "$(token HELD)"`, []string{"the message of"}},
		{"a token in a stash", fakeToken + `token HELD >notes.txt; git stash -q`, []string{"notes.txt"}},
		{"a second token beside a published one", fakeToken + `commit a "$(token old)"; publish; token HELD >>a`, []string{"a (likely"}},
		{"a token on a branch that the remote has lost", fakeToken + `
			cd "$TREE"; commit a "$(token HELD)"; publish; git -C "$FORGE" branch -q -D feat; commit b 1`, []string{"would now publish a"}},
		{"a secret forced off a branch since the last fetch", movedOn + `
			git pull -q; commit id_rsa HELD; publish; (cd "$ROOT/other"; commit instead 1; git push -q -f)
			git -C "$FORGE" gc -q --prune=now; commit b 1`, []string{"would now publish id_rsa"}},
		{"a commit forced off a target since the last fetch", `
			git clone -q "$FORGE" "$ROOT/other"; commit customers.csv HELD; publish; (cd "$ROOT/other"; commit m 1; git push -q -f)
			git -C "$FORGE" gc -q --prune=now; echo x >new`, []string{"a forced update took it off a target"}},
		{"an edit under a flag", `git update-index --skip-worktree notes.txt; echo HELD >notes.txt; echo WORK1 >new`, []string{"skip-worktree"}},
		{"a filter that is not configured", `commit .gitattributes '*.sec filter=crypt'; publish; echo HELD >a.sec; echo WORK1 >new`,
			[]string{"a.sec (its filter crypt is not configured"}},
		{"a filter that fails", encrypting + `git config filter.crypt.clean false; echo HELD >a.sec; echo WORK1 >new`, []string{"crypt failed"}},
		{"a pin of the trash", `git checkout -q --detach; commit a HELD; git update-ref refs/converge-gate/trash/x HEAD; git checkout -q main
			echo WORK1 >new; echo x >id_rsa`, []string{"id_rsa"}},
	}...) {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, c.script)
			checkout := w.untouchedBySave()
			w.contains(saveProse(w.save(1)), c.says...)
			w.pushedAllBut(c.script)
			w.equal("the checkout", checkout, w.untouchedBySave())
			w.equal("the outcome", report.Unconverged, w.check(gate.Options{}).Outcome)
		})
	}
}

func TestSaveLetsThrough(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ script, include string }{
		"a name":                 {`mkdir certs; echo WORK1 >certs/test.pem`, "*.pem"},
		"a directory":            {fakeToken + `commit fixtures/a "$(token x)"; token y >fixtures/b; echo WORK1 >new`, "fixtures/"},
		"an environment":         {`mkdir -p .venv/lib; echo x >.venv/pyvenv.cfg; echo WORK1 >.venv/lib/a`, ".venv"},
		"a stash's ignored file": {`ignore a.log; echo WORK1 >a.log; git stash -q -a`, "a.log"},
		"an edit under a flag":   {`git update-index --skip-worktree notes.txt; echo WORK1 >notes.txt`, "notes.txt"},
		"a secret on a target that has moved on": {`commit id_rsa old; publish; git clone -q "$FORGE" "$ROOT/other"
			(cd "$ROOT/other"; commit m 1; git push -q); echo WORK1 >new`, "none"},
		"a token that is published":      {fakeToken + `commit a "$(token old)"; publish; echo WORK1 >>a; git commit -q -a -m a; echo WORK2 >>a`, "none"},
		"a secret that is only moved":    {fakeToken + `commit a "$(token old)"; publish; git mv a b; git commit -q -m moved; commit c WORK1`, "none"},
		"code that names a key's header": {`printf 'h = "-----BEGIN %s KEY-----"\nWORK1\n' PRIVATE >new`, "none"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.script)
			w.save(0, "--include="+c.include)
			// What was included once stays saved.
			w.In(w.Clone, `echo WORK9 >later`)
			w.save(0)
			w.pushedAllBut(c.script + " WORK9")
			w.expect(w.check(gate.Options{}), report.Converged)
		})
	}
}

func TestSaveIncludesOneFileOfAnEnvironment(t *testing.T) {
	w := newWorld(t, `mkdir -p .venv/lib; echo HELD >.venv/pyvenv.cfg; echo WORK1 >.venv/lib/patched.py`)
	w.save(1, "--include=patched.py")
	w.pushedAllBut("WORK1")
}

func TestWhatOneRemoteWasGivenGoesToNoOther(t *testing.T) {
	w := newWorld(t, `git clone -q --bare "$FORGE" "$ROOT/backup"; git remote add backup "file://$ROOT/backup"; git fetch -q backup; echo 1 >new`)
	w.save(0)
	w.In(w.Clone, `git update-index --skip-worktree notes.txt; echo HELD >notes.txt`)
	w.save(0, "--remote=backup", "--include=notes.txt")
	w.In(w.Clone, `echo 2 >new`)
	w.contains(saveProse(w.save(1)), "held back: notes.txt")
	w.equal("what origin has of it", "", w.In(w.Forge, `git log --all --oneline -S HELD`))
}

func TestAWaiverLetsNothingOutOfAnEnvironment(t *testing.T) {
	w := newWorld(t, `echo 1 >new`)
	w.save(0)
	w.In(w.Clone, `mkdir -p .venv/lib; echo HELD >.venv/pyvenv.cfg; echo HELD >.venv/lib/a; echo WORK1 >new`)
	w.contains(saveProse(w.save(1, "--allow=uncommitted:pyvenv.cfg")), "held back: .venv/")
	w.pushedAllBut("WORK1")
}

func TestSaveRunsAnEncryptingFilter(t *testing.T) {
	w := newWorld(t, encrypting+`commit old.sec one; publish; echo HELD1 >old.sec; echo HELD2 >new.sec; echo WORK1 >new`)
	w.save(0)
	w.pushedAllBut("WORK1")
	w.contains(w.pushedObjects(), "URYQ1", "URYQ2")
	w.expect(w.check(gate.Options{}), report.Unknown, "filtered .")
	w.equal("a second save", 1, w.save(0).Count(save.Unchanged))
}

func TestSaveTakesLFSObjectsAlong(t *testing.T) {
	t.Parallel()
	gittest.Need(t, "git-lfs")
	const lfs = fakeToken + `git lfs install --local >/dev/null; commit .gitattributes '*.bin filter=lfs -text'; publish; `
	for name, script := range map[string]string{
		"by the hook":        lfs,
		"with no such hook":  lfs + `mkdir "$ROOT/hooks"; git config core.hooksPath "$ROOT/hooks"; `,
		"from other storage": lfs + `git config lfs.storage elsewhere; `,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, script+`commit a.bin WORK1; echo WORK2 >b.bin; cd "$TREE"; git merge -q origin/main; commit c.bin "$(token HELD)"`)
			w.contains(saveProse(w.save(1)), "c.bin (likely secret")
			w.equal("the remote's objects", "WORK1\nWORK2", w.In(w.Forge, `find . -path '*/objects/??/??/*' -type f -exec cat {} + | sort`))
			for _, files := range w.check(gate.Options{}).Files {
				t.Errorf("%s is still reported", files.Paths)
			}
		})
	}
}

// planSave makes a plan in this process, whose git commands go through a runner.
func (w world) planSave(runner git.Runner) *save.Plan {
	w.t.Helper()
	found, err := reading.Run(w.t.Context(), reading.Options{Dir: w.Clone, NoTranscript: true}, reading.Question{Command: report.CheckCommand})
	plan, planErr := save.NewPlan(save.Options{Git: runner})
	if err := errors.Join(err, planErr); err != nil {
		w.t.Fatal(err)
	}
	plan.Add(w.t.Context(), found, func(string) bool { return true })
	return plan
}

func TestThePlanOfASaveCanOnlyShrink(t *testing.T) {
	w := newWorld(t, `echo fine >a; cd "$TREE"; echo WORK1 >b; echo small >c`)
	plan := w.planSave(git.Launcher{})
	w.Sh(fakeToken + `token HELD >"$CLONE/a"; echo HELD >later; echo HELD >c; dd of=c bs=1048576 seek=60 count=0 2>/dev/null`)
	plan.Do(t.Context())
	w.contains(saveProse(plan.Result), "would now publish a (likely secret", "c (over 50 MiB)")
	w.pushedAllBut("WORK1")
}

func TestSaveWithEachCommandFailing(t *testing.T) {
	const script = fakeToken + `echo WORK1 >a; git add a; echo WORK2 >a; token HELD >b; cd "$TREE"; commit c "$(token HELD)"`
	w := newWorld(t, script)
	checkout := w.untouchedBySave()
	// The last round is the first in which no command fails.
	for failing, ran := 1, 0; ran >= failing-1; failing++ {
		w.In(w.Clone, `for r in . "$FORGE"; do git -C "$r" for-each-ref --format='delete %(refname)' '**/checkpoint/**' | git -C "$r" update-ref --stdin; done`)
		ran = 0
		plan := w.planSave(git.RunnerFunc(func(ctx context.Context, repo git.Repository, call git.Call) error {
			ran++
			if ran == failing {
				return errors.New("injected")
			}
			return git.Launcher{}.Run(ctx, repo, call)
		}))
		plan.Do(t.Context())
		pushed := w.pushedObjects()
		if strings.Contains(pushed, "HELD") || strings.Contains(pushed, "WORK2") != (plan.Count(save.Saved) == 1) {
			t.Fatalf("with command %d failing, the result is %s and the remote has:\n%s", failing, saveProse(plan.Result), pushed)
		}
	}
	w.pushedAllBut(script)
	w.equal("the checkout", checkout, w.untouchedBySave())
}
