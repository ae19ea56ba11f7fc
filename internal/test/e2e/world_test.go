//go:build unix

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

func TestMain(m *testing.M) { gittest.Main(m) }

// siteA is the path of the world's linked worktree in a report.
const siteA = ".claude/worktrees/a"

type world struct {
	*gittest.World
	t *testing.T
}

// newWorld returns a converged world, changed by a script that runs in the clone.
// The test goes on in parallel with the others.
func newWorld(t *testing.T, script string) world {
	t.Helper()
	t.Parallel()
	w := world{gittest.New(t), t}
	w.In(w.Clone, script)
	return w
}

// check reads the clone in this process.
func (w world) check(o gate.Options) report.Report {
	w.t.Helper()
	if o.Dir == "" {
		o.Dir = w.Clone
	}
	r, err := gate.Check(w.t.Context(), o)
	if err != nil {
		w.t.Fatal(err)
	}
	return r
}

func (w world) removable(o gate.Options, paths ...string) report.Report {
	w.t.Helper()
	o.Dir = w.Clone
	r, err := gate.Removable(w.t.Context(), o, paths...)
	if err != nil {
		w.t.Fatal(err)
	}
	return r
}

// report runs the built gate in dir.
func (w world) report(dir string, args ...string) report.Report {
	w.t.Helper()
	return w.decode(w.Gate(dir, append(args, "--format=json")...))
}

// gateWith runs the built gate in the clone, with more environment.
func (w world) gateWith(env []string, args ...string) gittest.Result {
	w.t.Helper()
	cmd := w.Command(w.Clone, gittest.Binary(w.t), args...)
	cmd.Env = append(cmd.Env, env...)
	return gittest.Run(w.t, cmd)
}

// decode also holds the exit code to the outcome.
func (w world) decode(got gittest.Result) report.Report {
	w.t.Helper()
	var r report.Report
	if err := json.Unmarshal([]byte(got.Stdout), &r); err != nil || got.Exit != r.Outcome.ExitCode() {
		w.t.Fatalf("exit %d with the outcome %s (%v):\n%.2000s%.2000s", got.Exit, r.Outcome, err, got.Stdout, got.Stderr)
	}
	return r
}

// expect holds a report to its outcome and to exactly these blocking reasons, each as "code site".
func (w world) expect(r report.Report, outcome report.Outcome, blocking ...string) {
	w.t.Helper()
	slices.Sort(blocking)
	if diff := cmp.Diff(blocking, blockers(r), cmpopts.EquateEmpty()); diff != "" || r.Outcome != outcome {
		w.t.Fatalf("the outcome is %s, want %s; reasons (-want +got):\n%s\n%s", r.Outcome, outcome, diff, messages(r))
	}
}

func blockers(r report.Report) []string {
	var all []string
	for _, reason := range r.Reasons() {
		if !reason.Waived {
			all = append(all, string(reason.Code)+" "+reason.Site)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func messages(r report.Report) string {
	lines := slices.Clone(r.Notes)
	for _, reason := range r.Reasons() {
		lines = append(lines, reason.Site+": "+string(reason.Code)+": "+reason.Message)
	}
	return strings.Join(lines, "\n")
}

func (w world) transcript(path string) *transcripts.Transcript {
	w.t.Helper()
	recorded, err := transcripts.Open(path)
	if err != nil {
		w.t.Fatal(err)
	}
	return recorded
}

// replays holds a reading's transcript to its verdicts.
func (w world) replays(r report.Report) {
	w.t.Helper()
	want := gate.Verification{Status: gate.Reproduced, Outcome: r.Outcome}
	w.equal("the replay", want, gate.Verify(w.t.Context(), w.transcript(r.Transcript)))
}

func (w world) equal(what string, want, got any) {
	w.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		w.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (w world) contains(text string, parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (w world) snapshot(dir string) map[string]string {
	w.t.Helper()
	state, err := gittest.Snapshot(dir)
	if err != nil {
		w.t.Fatal(err)
	}
	return state
}

func (w world) write(path, content string) {
	w.t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		w.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		w.t.Fatal(err)
	}
}

func (w world) read(path string) string {
	w.t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		w.t.Fatal(err)
	}
	return string(data)
}

// withSubmodule is a script that gives the clone a published submodule, lib, whose forge is $ROOT/lib.git.
const withSubmodule = `
	git init -q --bare "$ROOT/lib.git"
	git init -q "$ROOT/lib-seed"
	(cd "$ROOT/lib-seed"; commit lib.txt lib; git push -q "$ROOT/lib.git" main)
	git submodule add -q "file://$ROOT/lib.git" lib
	git commit -q -m 'add lib'
	publish
`

// documented returns the first block of this language on a page under docs.
func (w world) documented(page, language string) string {
	w.t.Helper()
	_, rest, _ := strings.Cut(w.read(filepath.Join(gittest.ProjectRoot(), "docs", page)), "```"+language+"\n")
	block, _, found := strings.Cut(rest, "```")
	if !found {
		w.t.Fatalf("%s has no %s block", page, language)
	}
	return block
}
