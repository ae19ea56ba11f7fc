package gittest_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/internal/test/gittest"
)

func TestMain(m *testing.M) { gittest.Main(m) }

// runSelf runs some tests of this package in a process of their own, in which nothing may skip.
func runSelf(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.Command(os.Args[0], args...)
	cmd.Env = gittest.Go().Env
	cmd.Env = append(cmd.Env, gittest.StrictVariable+"=1")
	got := gittest.Run(t, cmd)
	if got.Exit != 0 {
		t.Fatalf("exit %d:\n%s%s", got.Exit, got.Stdout, got.Stderr)
	}
	return got.Stdout
}

func TestGoRunsInTheProject(t *testing.T) {
	got := gittest.Run(t, gittest.Go("list", "-m"))
	if !strings.HasSuffix(got.Stdout, "/converge-gate\n") {
		t.Errorf("the module is %q: %s", got.Stdout, got.Stderr)
	}
}

// The log is the one from which go test decides whether a cached result still holds.
func TestTheTestCacheSeesWhatGoWouldBuild(t *testing.T) {
	file := filepath.Join(t.TempDir(), "log")
	runSelf(t, "-test.run=^TestGoRunsInTheProject$", "-test.testlogfile="+file)
	log, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for name, action := range map[string]string{
		"go.mod": "stat", "go.sum": "stat", "cmd/converge-gate": "open", "internal/rules": "open", "internal/view/transcriptpage/assets": "open",
	} {
		want := action + " " + filepath.Join(gittest.ProjectRoot(), name) + "\n"
		if !strings.Contains(string(log), want) {
			t.Errorf("the log lacks %q", want)
		}
	}
}

func TestANewWorldIsClean(t *testing.T) {
	if status := gittest.New(t).Sh("git status --porcelain"); status != "" {
		t.Errorf("git status says %q", status)
	}
}

func TestShortSkipsAWorldEvenIfNothingMaySkip(t *testing.T) {
	if out := runSelf(t, "-test.run=^TestANewWorldIsClean$", "-test.short", "-test.v"); !strings.Contains(out, "--- PASS") {
		t.Errorf("a test that -run names did not run:\n%s", out)
	}
	const allOtherTests = "^Test([^A]|A[^N])"
	out := runSelf(t, "-test.skip="+allOtherTests, "-test.short", "-test.v")
	if !strings.Contains(out, "--- SKIP") || !strings.Contains(out, "-short leaves out") {
		t.Errorf("want a skip that says why, got:\n%s", out)
	}
}
