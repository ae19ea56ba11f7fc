//go:build unix

package e2e

import (
	"maps"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/report"
)

// A remedyCase is work at risk. Each WORKn that its script writes must reach a
// remote, and IGNORED must not.
type remedyCase struct {
	name, script string
	options      gate.Options
}

var (
	workMarker = regexp.MustCompile(`WORK[0-9]+`)
	// destructive matches what no remedy may say.
	destructive = regexp.MustCompile(` (rm|clean|reset|restore|checkout|drop|pop|clear|prune|remove|-f|-d|-D|--force\S*|--delete|--mirror|--amend|'?[+:]refs/\S+)( |$)`)
)

func testRemedies(t *testing.T, cases []remedyCase) {
	t.Parallel()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, c.script)
			before := w.check(c.options)
			if before.Outcome != report.Unconverged {
				t.Fatalf("the outcome is %s before any remedy:\n%s", before.Outcome, messages(before))
			}
			files, local, remote := w.workingFiles(), w.localTips(), w.remoteTips()
			w.applyRemedies(before)

			w.expect(w.check(c.options), report.Converged)
			w.equal("the working files", files, w.workingFiles())
			w.stillReached(local)
			w.stillReached(remote)
			for _, tip := range remote {
				if tip.ref == w.In(tip.gitDir, "git symbolic-ref HEAD") {
					w.equal("the default branch", tip.id, w.In(tip.gitDir, "git rev-parse "+tip.ref))
				}
			}
			pushed := w.pushedObjects()
			for _, marker := range workMarker.FindAllString(c.script, -1) {
				if !strings.Contains(pushed, marker+"\n") {
					t.Errorf("%s reached no remote", marker)
				}
			}
			if strings.Contains(pushed, "IGNORED") {
				t.Error("an ignored file was pushed")
			}
			if !strings.Contains(c.script, "submodule") && strings.Contains(pushed, "160000 ") {
				t.Error("a nested worktree was committed as a gitlink")
			}
		})
	}
}

// applyRemedies pastes each remedy into a shell outside the clone, in the report's order.
func (w world) applyRemedies(r report.Report) {
	w.t.Helper()
	for _, h := range r.Holdings {
		if !h.AtRisk() || h.Waived {
			continue
		}
		w.t.Logf("%s %s: %s", h.Kind, h.Name, h.Remedy)
		if h.Remedy == "" || strings.ContainsAny(h.Remedy, "\r\n") || destructive.MatchString(h.Remedy) {
			w.t.Fatal("the remedy is missing, is not one line, or destroys something")
		}
		if strings.Contains(h.Remedy, " commit ") {
			w.contains(h.Remedy, "Unreviewed checkpoint")
		}
		shell := "sh"
		if strings.Contains(h.Remedy, `$'\n'`) {
			shell = gittest.Need(w.t, "bash") // a name that ends in a newline needs the quotes of POSIX.1-2024
		}
		cmd := w.Command(w.Root, shell, "-c", h.Remedy)
		cmd.Env = append(cmd.Env, "REMOTE_URL=file://"+w.Forge, "GIT_EDITOR=false")
		if got := gittest.Run(w.t, cmd); got.Exit != 0 {
			w.t.Fatalf("the remedy exits %d:\n%s%s", got.Exit, got.Stdout, got.Stderr)
		}
	}
}

func (w world) workingFiles() map[string]string {
	files := w.snapshot(filepath.Dir(w.Clone))
	maps.DeleteFunc(files, func(path, _ string) bool {
		return strings.Contains(path, "/.git/") || strings.HasPrefix(path, "/.bare/")
	})
	return files
}

type tip struct{ gitDir, ref, id string }

func (w world) tips(gitDir string) []tip {
	var all []tip
	for line := range strings.Lines(w.In(w.Root, `git --git-dir="`+gitDir+`" --work-tree=. for-each-ref --format='%(objectname) %(refname)'`)) {
		id, ref, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		all = append(all, tip{gitDir, ref, id})
	}
	return all
}

func (w world) localTips() []tip { return w.tips(w.Clone + "/.git") }

// remotes are the bare repositories of the world, the sibling included.
func (w world) remotes() []string {
	forges, _ := filepath.Glob(w.Root + "/*.git")
	sibling, _ := filepath.Glob(w.Root + "/repos/.bare")
	return append(forges, sibling...)
}

func (w world) remoteTips() []tip {
	var all []tip
	for _, dir := range w.remotes() {
		all = append(all, w.tips(dir)...)
	}
	return all
}

// stillReached holds each ref to where it was, or to a descendant.
func (w world) stillReached(tips []tip) {
	w.t.Helper()
	for _, tip := range tips {
		cmd := w.Command(w.Root, "git", "--git-dir="+tip.gitDir, "--work-tree=.", "merge-base", "--is-ancestor", tip.id, tip.ref)
		if gittest.Run(w.t, cmd).Exit != 0 {
			w.t.Errorf("%q in %s no longer reaches %s", tip.ref, tip.gitDir, tip.id)
		}
	}
}

// pushedObjects returns the bytes of every object that a remote's ref reaches.
func (w world) pushedObjects() string {
	var all strings.Builder
	for _, dir := range w.remotes() {
		all.WriteString(w.In(dir, "git rev-list --objects --no-object-names --all | git cat-file --batch") + "\n")
	}
	return all.String()
}
