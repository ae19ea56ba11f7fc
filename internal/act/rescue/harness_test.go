//go:build unix

package rescue_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/act/rescue"
	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/report"
)

func TestMain(m *testing.M) { gittest.Main(m) }

// A trial is a world on its way through a rescue.
type trial struct {
	*gittest.World
	t       *testing.T
	options gate.Options
	out     string
	// fresh is the clone that the rescue is restored in.
	fresh string
	// touched, if set, is in the paths whose times, but not bytes, git changes on any reading.
	touched string
}

// start runs a script in the worktree of a converged world.
func start(t *testing.T, script string) *trial {
	t.Helper()
	t.Parallel()
	w := gittest.New(t)
	w.Sh(script)
	return &trial{World: w, t: t, options: gate.Options{Dir: w.Clone, NoTranscript: true}, out: w.Root + "/out", fresh: w.Root + "/elsewhere/fresh"}
}

func (x *trial) check() reading.Result {
	x.t.Helper()
	r, err := reading.Run(x.t.Context(), reading.Options(x.options), reading.Question{Command: report.CheckCommand})
	if err != nil {
		x.t.Fatal(err)
	}
	return r
}

func (x *trial) same(what string, want, got any) {
	x.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		x.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// untouched returns the content and the times of everything in the checkout.
func (x *trial) untouched() map[string]string {
	x.t.Helper()
	state, err := gittest.Snapshot(x.Root + "/repos")
	if err != nil {
		x.t.Fatal(err)
	}
	for rel := range state {
		if info, err := os.Lstat(x.Root + "/repos" + rel); err == nil && (x.touched == "" || !strings.Contains(rel, x.touched)) {
			state[rel] += " " + info.ModTime().String()
		}
	}
	return state
}

// saveReport rescues, and fails the test if that changes the checkout.
func (x *trial) saveReport(r reading.Result) rescue.Result {
	x.t.Helper()
	// An object that git touched in the same second would not show it.
	err := filepath.WalkDir(x.Root+"/repos", func(name string, e fs.DirEntry, err error) error {
		if err == nil && e.Type().IsRegular() && strings.Contains(name, "/objects/") {
			err = os.Chtimes(name, time.Time{}, time.Unix(1e9, 0))
		}
		return err
	})
	if err != nil {
		x.t.Fatal(err)
	}
	before := x.untouched()
	result, err := rescue.Write(x.t.Context(), r, rescue.Options{Out: x.out})
	if err != nil {
		x.t.Fatal(err)
	}
	x.same("the checkout", before, x.untouched())
	return result
}

// save rescues everything, and restores it in a fresh clone.
func (x *trial) save() rescue.Result {
	x.t.Helper()
	result := x.saveReport(x.check())
	if !result.Complete() {
		x.t.Fatalf("not saved: %v", result.NotSaved)
	}
	x.restore(result)
	return result
}

var shellBlock = regexp.MustCompile("(?s)\n```sh\n(.*)\n```\n")

// noteCommands returns the commands of the note, each on one line.
func (x *trial) noteCommands() []string {
	x.t.Helper()
	note, err := os.ReadFile(x.out + "/" + rescue.NoteFile)
	if err != nil {
		x.t.Fatal(err)
	}
	return strings.Split(strings.ReplaceAll(string(shellBlock.FindSubmatch(note)[1]), "&&\n  ", "&& "), "\n")
}

// restore runs the note's commands on a copy of the rescue, with the checkout out of reach.
func (x *trial) restore(result rescue.Result) {
	x.t.Helper()
	commands := x.noteCommands()
	x.same("the note's commands", result.Restore, commands)
	first := `git clone -q "file://$FORGE" .`
	if _, init, ok := strings.Cut(result.Where(), "("); ok {
		first = strings.TrimSuffix(init, ")")
	}
	x.In(x.Root, `mv repos hidden; cp -R out "it's moved"; mkdir -p elsewhere/fresh; cd elsewhere/fresh; test -e .git || `+first)
	x.In(x.fresh, `RESCUE="$ROOT/it's moved"`+"\n"+strings.Join(commands, " || exit\n"))
	x.In(x.fresh, `git fsck --no-dangling; mv "$ROOT/hidden" "$ROOT/repos"`)
}

// files returns what git can keep of each file: bytes, the executable bit, a symlink's target.
func (x *trial) files(dir string, skip ...string) map[string]string {
	x.t.Helper()
	state, err := gittest.Snapshot(dir)
	if err != nil {
		x.t.Fatal(err)
	}
	maps.DeleteFunc(state, func(rel, what string) bool {
		under := func(top string) bool { return strings.HasPrefix(rel+"/", "/"+top+"/") }
		return what[0] == 'd' || slices.ContainsFunc(append(skip, ".git", ".claude"), under)
	})
	for rel, what := range state {
		state[rel] = what[:1] + what[3:4] + what[10:]
	}
	return state
}

const gitState = `git rev-parse -q --verify HEAD || echo unborn; git ls-files --stage; git diff-files --name-only --diff-filter=A`

// sameTree compares a working tree with the one that was restored under a name.
func (x *trial) sameTree(dir, name string, skip ...string) {
	x.t.Helper()
	restored := x.Root + "/elsewhere/rescued/" + name
	x.same("the files of "+name, x.files(dir, skip...), x.files(restored, skip...))
	x.same("HEAD and the index of "+name, x.In(dir, gitState), x.In(restored, gitState))
}

// sameObject compares what a name means in the worktree with what another means in the fresh clone.
func (x *trial) sameObject(here, there string) {
	x.t.Helper()
	x.same(there, x.In(x.options.Dir, "git rev-parse "+here), x.In(x.fresh, "git rev-parse "+there))
}

func refNames(result rescue.Result) []string {
	var names []string
	for _, b := range result.Bundles {
		for _, r := range b.Refs {
			names = append(names, strings.TrimPrefix(r.Ref, "refs/rescue/"))
		}
	}
	slices.Sort(names)
	return names
}

// mentions fails unless there is one omission for each text, in order.
func (x *trial) mentions(omissions []rescue.Omission, texts ...string) {
	x.t.Helper()
	if !slices.EqualFunc(omissions, texts, func(o rescue.Omission, text string) bool { return strings.Contains(o.String(), text) }) {
		x.t.Errorf("got %q, want mentions of %q", omissions, texts)
	}
}

func (x *trial) noOutput() {
	x.t.Helper()
	if _, err := os.Lstat(x.out); !os.IsNotExist(err) {
		x.t.Errorf("the output directory exists: %s", x.In(x.Root, "find out"))
	}
}
