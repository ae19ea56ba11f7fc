//go:build unix

package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/report"
)

// In this forest every name that holds "kept" must stay, and every other worktree must go.
const forest = `
	ignore .wt/
	tree() { git worktree add -q --detach "$1"; }
	for path in "$TREE/.wt/inner" "$TREE/.wt/inner/.wt/deep" .wt/fix/login .wt/gone .wt/container .wt/container/.wt/in .wt/gone-container \
		"$ROOT/outside" ".wt/it's -a \"b\";*" ".wt/$(printf 'new\nline')" .wt/expired \
		.wt/kept-dirty .wt/kept-dirty/.wt/clean .wt/parent .wt/parent/.wt/child .wt/kept-container .wt/kept-gone .wt/kept-locked; do
		tree "$path"
	done
	mkdir "$TREE/node_modules" .wt/empty .wt/kept-plain; echo x >"$TREE/node_modules/a"; echo work >.wt/kept-plain/a
	echo work >.wt/kept-dirty/a; echo work >.wt/parent/.wt/child/a.env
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

func (w world) registrations() []string { return strings.Fields(w.In(w.Clone, "ls .git/worktrees")) }

var atOnce = []string{"clean", "--yes", "--min-idle", "0"}

// must runs the gate in the clone, and returns what it printed.
func (w world) must(exit int, args ...string) string {
	w.t.Helper()
	r := w.Gate(w.Clone, args...)
	if r.Exit != exit {
		w.t.Fatalf("%v: want exit %d, got %+v", args, exit, r)
	}
	return r.Stdout + r.Stderr
}

func unwrapped(text string) string { return strings.Join(strings.Fields(text), " ") }

// files is a snapshot of all but the git directory and disposable output.
func (w world) files(dir string) map[string]string {
	all := w.snapshot(dir)
	maps.DeleteFunc(all, func(name, _ string) bool {
		return strings.Contains(name, "/.git/") || strings.Contains(name, "/node_modules")
	})
	return all
}

func TestCleaningAForest(t *testing.T) {
	w := newWorld(t, forest)
	files, registered := w.files(w.Root+"/repos"), w.registrations()
	w.must(0, atOnce...)
	w.equal("the registrations", []string{"kept-container", "kept-dirty", "kept-gone", "kept-locked"}, w.registrations())
	w.equal("the directories", "empty expired fix kept-container kept-dirty kept-locked kept-plain",
		w.In(w.Clone, `echo $(ls -A .wt) $(ls -A .claude/worktrees) $(ls -A .wt/kept-dirty/.wt) $(ls "$ROOT" | grep outside)`))
	w.In(w.Clone, `git -c gc.worktreePruneExpire=never gc -q --prune=now; git fsck --no-dangling`)
	w.contains(w.must(0, atOnce...), "nothing to remove")
	w.must(0, "undo", "--yes")
	w.equal("the files after undo", files, w.files(w.Root+"/repos"))
	w.equal("the registrations after undo", registered, w.registrations())
}

func TestCleanAsksFirst(t *testing.T) {
	w := newWorld(t, `(cd "$TREE"; commit a one; commit a two; publish; echo key >a.env; mkdir dist; echo x >dist/x); squash_merge feat
		git worktree add -q -b b ../b; touch ../b/new`)
	state := w.snapshot(w.Root)
	plan := w.must(0, "clean", "--dry-run", "--min-idle", "0")
	if !regexp.MustCompile(`(?s)^frees .*Goes.*\n1 .*\(feat\).*trash.*a\.env.*drafts.*Stays.*\n2 .*new.*deleted for good in: dist.*fetch`).MatchString(plan) {
		t.Errorf("the plan is not in order:\n%s", plan)
	}
	w.contains(w.must(2, "clean", "--min-idle", "0"), "no terminal")
	w.contains(unwrapped(w.must(0, "clean", "--yes")), "it was used recently; --min-idle 0 removes it")
	w.contains(w.Gate(w.Tree, "clean", "--dry-run", "--min-idle", "0", ".").Stdout, "you are in it")
	for _, args := range []string{
		"clean -y --min-idle 1w", "clean -y --min-idle 1h2d", "clean -y --since x", "clean -y --allow sqashed", "clean -yr . ..", "clean -yr --keep [",
		"undo -y 20200101-000000", "undo -y ../..", "undo", "trash", "trash empty -y nonsense", "trash list -C " + w.Root,
	} {
		w.must(2, strings.Fields(args)...)
	}
	w.must(2, "trash", "empty", "--yes", "")
	w.must(1, "clean", "--yes", "-C", w.Root)
	w.equal("all", state, w.snapshot(w.Root))
}

func TestCleanFetchesBeforeItsPlanEvenWithNoTerminal(t *testing.T) {
	w := newWorld(t, `(cd "$TREE"; commit a one; publish; git -C "$FORGE" update-ref refs/heads/main feat)`)
	w.contains(w.must(2, "clean", "--min-idle", "0"), "nothing to remove")
	w.contains(w.must(2, "clean", "--fetch", "--min-idle", "0"), "can go", "nothing was removed, since there is no terminal")
	w.In(w.Clone, `test -d "$TREE"`)
}

func TestOnlyAFetchOfEveryRemoteCounts(t *testing.T) {
	for script, want := range gittest.Sample(map[string]bool{
		`git remote add other "$FORGE"`:                                            true,
		`git remote add other "$FORGE"; git config remote.other.skipFetchAll true`: false,
		`git remote add other "$ROOT/missing"`:                                     false,
		`git remote remove origin`:                                                 false,
	}) {
		t.Run(script, func(t *testing.T) {
			w := newWorld(t, script)
			out := w.Gate(w.Clone, "clean", "--fetch", "--dry-run").Stdout
			_, name, _ := strings.Cut(out, "Transcript: ")
			run, _, _ := strings.Cut(w.read(strings.TrimSpace(name)), "\n")
			w.equal("fetched", want, strings.Contains(run, `"fetched":["true"]`))
		})
	}
}

func TestKeepNamesBranches(t *testing.T) {
	w := newWorld(t, `git branch release/1; git branch wip; git branch old`)
	w.must(0, append(atOnce, "--keep", "release/*", "--keep", "wip")...)
	w.equal("the branches", "main\nrelease/1\nwip", w.In(w.Clone, `git branch --format='%(refname:short)'`))
}

func TestCleaningQuietly(t *testing.T) {
	w := newWorld(t, `echo work >"$TREE/new.py"; mkdir "$ROOT/runs"`)
	quietly := func(exit int, args ...string) (printed string, transcripts int) {
		w.In(w.Root, `rm -rf runs/*`)
		printed = w.must(exit, slices.Concat(atOnce, []string{"--quiet", "--fetch", "--transcript-dir", w.Root + "/runs"}, args)...)
		return printed, len(strings.Fields(w.In(w.Root, "ls runs")))
	}
	for _, args := range [][]string{nil, {"--format=json"}, {"--dry-run"}, {"--recursive", w.Root + "/repos"}} {
		if printed, transcripts := quietly(0, args...); printed != "" || transcripts != 0 {
			t.Errorf("%v: %d transcripts, and the output:\n%s", args, transcripts, printed)
		}
	}

	w.In(w.Clone, `git branch old`)
	printed, _ := quietly(0, "--dry-run")
	w.contains(printed, "branch old")
	printed, transcripts := quietly(0)
	w.contains(printed, "removed 1 branch", "converge-gate undo", "Transcript: ")
	if strings.Contains(printed, "Stays") || transcripts != 1 {
		t.Errorf("%d transcripts, and more than the result:\n%s", transcripts, printed)
	}

	w.In(w.Clone, `git remote add other "$ROOT/missing"`)
	printed, _ = quietly(1)
	w.contains(printed, "Could not fetch", "other")
	printed, _ = quietly(1, "--format=json")
	w.contains(printed, `"failures"`)
	printed, _ = quietly(1, "--recursive", w.Root+"/runs")
	w.contains(printed, "Could not tell")
}

func TestCleaningPathsInTwoRepositories(t *testing.T) {
	w := newWorld(t, `git worktree add -q ../unnamed; git worktree add -q "$ROOT/gone"; rm -r "$ROOT/gone"
		git clone -q "$FORGE" "$ROOT/far"; cd "$ROOT/far"; git worktree add -q ../near; git worktree add -q ../beyond`)
	w.contains(w.must(2, append(atOnce, "--transcript-dir", w.Root+"/far/runs", w.Tree, w.Root+"/near")...), "inside the checkout")
	out := w.must(0, append(atOnce, w.Tree, w.Root+"/near", w.Root+"/gone")...)
	w.contains(unwrapped(out), "3 worktrees and 3 branches can go, in 2 repositories")
	w.In(w.Root, `test ! -e "$TREE"; test ! -e near; test -d beyond`)
	w.equal("the registrations", []string{"unnamed"}, w.registrations())
}

func TestCleaningADirectoryAsJSON(t *testing.T) {
	w := newWorld(t, `(cd "$TREE"; commit a one; publish; git -C "$FORGE" update-ref refs/heads/main feat; git -C "$FORGE" branch -qD feat)
		git clone -q "$FORGE" ../bad; echo nonsense >../bad/.converge-gate.toml
		git clone -q "$FORGE" "$ROOT/far"; git -C "$ROOT/far" worktree add -q ../repos/near; git -C "$ROOT/far" worktree add -q ../beyond`)
	var got struct {
		Schema       string
		Repositories []struct {
			Transcript, Entry string
			Plan              struct{ Doubts []string }
			Results           []struct{ Name string }
		}
	}
	r := w.Gate(w.Root, append(atOnce, "--fetch", "--recursive", "--format", "json", "repos")...)
	if err := json.Unmarshal([]byte(r.Stdout), &got); err != nil || r.Exit != 1 || len(got.Repositories) != 3 {
		t.Fatalf("error %v from %+v", err, r)
	}
	w.contains(got.Repositories[0].Plan.Doubts[0], ".converge-gate.toml")
	for _, done := range got.Repositories[1:] {
		w.equal("a worktree and its branch", 2, len(done.Results))
		w.contains(w.must(0, "show", done.Transcript), "reproduced")
	}
	w.In(w.Root, `test ! -e "$TREE"; test ! -e repos/near; test -d beyond`)
	w.contains(w.must(0, "trash", "list"), got.Repositories[2].Entry, siteA)
}

func TestWorkThatOnlyACheckpointProves(t *testing.T) {
	w := newWorld(t, `echo edit >>"$TREE/notes.txt"; echo work >"$TREE/new.py"`)
	files := w.files(w.Clone)
	w.must(0, "save", "--yes")
	w.contains(unwrapped(w.must(0, atOnce...)), "only a checkpoint")
	w.must(0, append(atOnce, "--published")...)
	w.equal("the trash", "new.py\nnotes.txt", w.In(w.Clone, `test ! -e "$TREE"; ls .git/converge-gate/trash/*/0/tree`))
	w.must(0, "undo", "--yes")
	w.equal("the files", files, w.files(w.Clone))
}

func TestUndoMakesLFSFilesAgain(t *testing.T) {
	gittest.Need(t, "git-lfs")
	w := newWorld(t, `git lfs install --local >/dev/null; cd "$TREE"
		commit .gitattributes '*.bin filter=lfs -text'; commit big.bin payload; git push -q origin HEAD:main 2>&1; touch big.bin`)
	w.must(0, atOnce...)
	w.equal("the trash", "", w.In(w.Clone, `test ! -e "$TREE"; ls .git/converge-gate/trash/*/0/tree`))
	w.must(0, "undo", "--yes")
	w.equal("the file", "payload\n", w.read(w.Tree+"/big.bin"))
}

// The stand-in for git kills the gate that started it, between the worktree and its branch.
func TestAKilledCleanLeavesNoLock(t *testing.T) {
	w := newWorld(t, `echo key >"$TREE/a.env"`)
	files := w.files(w.Clone)
	path := w.wrapGit(`case "$*" in *"worktree list"*) kill -9 $PPID; exit 1; esac`)
	w.equal("the exit", -1, w.gateWith([]string{path}, atOnce...).Exit)
	w.contains(w.must(0, "trash", "empty", "--yes"), "nothing to delete")
	w.In(w.Clone, `test ! -e "$TREE"; git gc -q --prune=now`)
	w.must(0, "undo", "--yes")
	w.equal("the files", files, w.files(w.Clone))
}

func TestCleaningReadOnlyOutput(t *testing.T) {
	w := newWorld(t, `cd "$TREE"; mkdir -p node_modules/m/v1 ro; printf '\177ELF%0100d' 0 >node_modules/m/v1/f; echo key >ro/a.env; chmod -R a-w node_modules ro src`)
	script := `"$0" clean --yes --min-idle 0 --no-transcript; test ! -e "$TREE"; test "$(ls .git/converge-gate/trash/*/0/tree)" = ro
		"$0" trash empty --yes "$(ls .git/converge-gate/trash)"; test -z "$(ls .git/converge-gate/trash)"`
	cmd := w.Command(w.Clone, "sh", "-ec", script, gittest.Binary(t))
	if os.Getuid() == 0 { // root may write anywhere
		w.In(w.Root, `chmod 755 . ..; chown -R 65534:65534 .`)
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	}
	if r := gittest.Run(t, cmd); r.Exit != 0 {
		t.Errorf("%+v", r)
	}
}

func TestCleaningAmongMounts(t *testing.T) {
	unshare := gittest.Need(t, "unshare")
	const prelude = gittest.Functions + `clean() { "$0" clean --yes --min-idle 0 "$@"; }; mkdir "$ROOT/disk"; `
	const elsewhere = `mount -t tmpfs none "$ROOT/disk"; T=$ROOT/disk/t; git worktree add -q "$T"; mkdir "$T/dist"; echo x >"$T/dist/x"; `
	for name, script := range gittest.Sample(map[string]string{
		"one in its output": `echo mine >"$ROOT/disk/f"; mkdir -p "$TREE/dist/m"; mount --bind "$ROOT/disk" "$TREE/dist/m"
			clean --artifacts --allow ignored; test -f "$TREE/dist/m/f"; test -f "$TREE/notes.txt"`,
		"one in the trash": `echo key >"$TREE/a.env"; clean; id=$(ls .git/converge-gate/trash); echo mine >"$ROOT/disk/f"
			mount --bind "$ROOT/disk" .git/converge-gate/trash/$id/0/git/logs; "$0" trash empty --yes $id && exit 1; test -f "$ROOT/disk/f"`,
		"a worktree on another file system": elsewhere + `echo key >"$T/a.env"; chmod 640 "$T/a.env"; ln -s a.env "$T/b.env"
			clean; test -z "$(ls -A "$ROOT/disk")"; "$0" undo --yes; test "$(ls -A "$ROOT/disk")" = t
			test "$(cat "$T/b.env")" = key; ls -l "$T/a.env" | grep -q '^-rw-r-----'; git -C "$T" diff --quiet HEAD`,
		"a trash that fills up": elsewhere + `head -c 300000 /dev/urandom | tee "$T/a.env" >"$ROOT/same"
			mkdir "$ROOT/small"; mount -t tmpfs -o size=2m none "$ROOT/small"; cp -a .git/. "$ROOT/small"; mount --bind "$ROOT/small" .git
			head -c 250000 /dev/zero >.git/room; cat /dev/zero >.git/filler || :; rm .git/room
			clean "$T" && exit 1; cmp "$T/a.env" "$ROOT/same"; test -f "$T/dist/x"; git -C "$T" diff --quiet HEAD; test -z "$(ls .git/converge-gate/trash)"`,
	}) {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			if gittest.Run(t, w.Command(w.Root, unshare, "-rm", "true")).Exit != 0 {
				gittest.Skip(t, "this machine gives no private mount namespace")
			}
			if r := gittest.Run(t, w.Command(w.Clone, unshare, "-rm", "sh", "-c", prelude+script, gittest.Binary(t))); r.Exit != 0 {
				t.Errorf("%+v", r)
			}
		})
	}
}

func TestPruneIsAsDangerousAsTheDocsSay(t *testing.T) {
	w := newWorld(t, `(cd "$TREE"; git checkout -q --detach; commit a one); containerize "$TREE"`)
	commit := w.removable(gate.Options{}).Sites[0].Head
	w.In(w.Clone, `git worktree prune; git gc -q --prune=now; if git cat-file -e `+commit+`; then exit 1; fi`)
	w.expect(w.removable(gate.Options{}), report.Unknown, "nothing-to-ask-through "+siteA)
}

func TestTheDocumentedGuards(t *testing.T) {
	w := newWorld(t, "")
	_, section, _ := strings.Cut(w.read(gittest.ProjectRoot()+"/docs/wipe.md"), "## Guards")
	guards := regexp.MustCompile("converge-gate removable [^`']*?(\\.|PATH\")[\"']").FindAllString(section, -1)
	w.equal("the guards", 3, len(guards))
	for want, script := range []string{"", "echo work >new"} {
		w.Sh(script)
		for _, guard := range guards {
			w.equal(guard, want, w.withGateOnPath(w.Tree, "sh", "-c", guard[:len(guard)-1]).Exit)
		}
	}
}
