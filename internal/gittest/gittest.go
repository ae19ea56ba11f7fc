// Package gittest builds real repositories for tests, cut off from the
// machine's own git config and CI variables.
package gittest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Config is the global git config of every test.
const Config = `[user]
	name = Gate Test
	email = test@example.invalid
[init]
	defaultBranch = main
[protocol "file"]
	allow = always
[advice]
	detachedHead = false
[gc]
	auto = 0
[maintenance]
	auto = false
`

// StrictVariable names the variable that turns every skip into a failure.
const StrictVariable = "CONVERGE_GATE_TEST_NO_SKIP"

var (
	scratch string
	// outside is the environment as it was, in which the go command finds its caches.
	outside = os.Environ()
)

// Main runs a package's tests with a home, a git config and a state directory of their own.
//
//	func TestMain(m *testing.M) { gittest.Main(m) }
func Main(m interface{ Run() int }) {
	code, err := isolated(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "gittest:", err)
		code = 1
	}
	os.Exit(code)
}

func isolated(m interface{ Run() int }) (code int, err error) {
	if scratch, err = os.MkdirTemp("", "converge-gate-test-"); err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)
	for _, entry := range outside {
		name, _, _ := strings.Cut(entry, "=")
		prefix, _, _ := strings.Cut(name, "_")
		// GIT_DEFAULT_* choose the hash and the ref format under test.
		if slices.Contains([]string{"GIT", "GITHUB", "GITLAB", "RUNNER", "INPUT", "XDG"}, prefix) && !strings.HasPrefix(name, "GIT_DEFAULT_") {
			os.Unsetenv(name)
		}
	}
	os.Setenv("HOME", scratch)
	os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	os.Setenv("XDG_STATE_HOME", filepath.Join(scratch, "state"))
	// Tests that drop to another user need to reach the config and the binary.
	if err := os.Chmod(scratch, 0o755); err != nil {
		return 0, err
	}
	if err := os.WriteFile(filepath.Join(scratch, ".gitconfig"), []byte(Config), 0o644); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

// Skip skips a test and says why, unless no test may skip.
func Skip(t testing.TB, why string) {
	t.Helper()
	if os.Getenv(StrictVariable) != "" {
		t.Fatalf("may not skip, since %s is set: %s", StrictVariable, why)
	}
	t.Skip(why)
}

// Need returns the path of a tool, or skips the test.
func Need(t testing.TB, tool string) string {
	t.Helper()
	path, err := exec.LookPath(tool)
	if err != nil {
		Skip(t, tool+" is not installed")
	}
	return path
}

// ProjectRoot returns the directory that holds go.mod.
func ProjectRoot() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Dir(filepath.Dir(filepath.Dir(file)))
}

// Go returns a go command that runs in the project, with the machine's own caches.
func Go(args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env = ProjectRoot(), outside
	return cmd
}

var build = sync.OnceValues(func() (string, error) {
	path := filepath.Join(scratch, "bin", "converge-gate")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if out, err := Go("build", "-o", path, "./cmd/converge-gate").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the gate: %w\n%s", err, out)
	}
	return path, nil
})

// Binary returns the path of the gate, built once for the package's tests.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}
