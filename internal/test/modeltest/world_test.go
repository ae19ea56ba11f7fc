//go:build unix

package modeltest

import (
	"cmp"
	_ "embed"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/converge-gate/converge-gate/internal/test/gittest"
)

//go:embed testdata/steps.sh
var stepsScript string

var gateFlag = flag.String("gate", "", "test the converge-gate at this absolute `path`, and build none")

// A failer is a *testing.T or a *rapid.T.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// A world is a forge and its clone. Gitfiles hold absolute paths, so every
// sequence starts from the fixture written back to the same place.
type world struct {
	failer
	root, forge, clone, gate string
	fixture                  fstest.MapFS
	// flag is that of the sequence which was played last.
	flag string
}

func newWorld(t *testing.T) *world {
	paths := gittest.Empty(t)
	w := &world{failer: t, root: paths.Root, forge: paths.Forge, clone: paths.Clone, gate: *gateFlag, fixture: fstest.MapFS{}}
	if w.gate == "" {
		w.gate = gittest.Binary(t)
	}
	w.must(w.root, "sh", "-c", stepsScript+"fixture")
	w.check(fs.WalkDir(os.DirFS(w.root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		w.fixture[name] = &fstest.MapFile{Mode: entry.Type()}
		if !entry.IsDir() {
			w.fixture[name].Data, err = os.ReadFile(filepath.Join(w.root, name))
		}
		return err
	}))
	return w
}

// common returns the clone's git directory, which one layout renames.
func (w *world) common() string {
	if exists(w.clone + "/.bare") {
		return w.clone + "/.bare"
	}
	return w.clone + "/.git"
}

// bare reports whether the clone has no working tree.
func (w *world) bare() bool { return !exists(w.common() + "/index") }

// play runs a sequence on a new fixture, and returns "done VERB" or "refused VERB" for each step.
func (w *world) play(t failer, s sequence) []string {
	w.failer, w.flag = t, s.flag
	w.check(os.RemoveAll(w.root))
	w.check(os.CopyFS(w.root, w.fixture))
	results := split(w.must(w.root, "sh", "-c", stepsScript+s.script()), "\n")
	if len(results) != len(s.steps) {
		w.Fatalf("%d steps gave %q", len(s.steps), results)
	}
	return results
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatalf("%v", err)
	}
}

func (w *world) command(dir, name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "ROOT="+w.root, "GATE="+w.gate)
	return cmd
}

func (w *world) run(dir, name string, args ...string) gittest.Result {
	var stdout, stderr strings.Builder
	cmd := w.command(dir, name, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		w.check(err)
	}
	return gittest.Result{Exit: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

func (w *world) must(dir, name string, args ...string) string {
	w.Helper()
	r := w.run(dir, name, args...)
	if r.Exit != 0 {
		w.Fatalf("exit %d from %s %q:\n%s", r.Exit, name, args, cmp.Or(r.Stderr, r.Stdout))
	}
	return r.Stdout
}

// git asks a git directory, whatever has become of its working tree.
func (w *world) git(gitDir string, args ...string) string {
	w.Helper()
	return w.must(gitDir, "git", append([]string{"--git-dir=.", "--work-tree=.", "-c", "core.quotePath=false"}, args...)...)
}

func split(text, separator string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separator, r) })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// under reports whether path is dir or lies in it.
func under(dir, path string) bool { return strings.HasPrefix(path+"/", dir+"/") }
