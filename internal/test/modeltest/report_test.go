//go:build unix

package modeltest

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/test/gittest"
)

// A report is the gate's JSON as the oracle reads it, in types of its own.
type report struct {
	Outcome  string
	Sites    []site
	Holdings []holding
}

type site struct {
	Path, Kind, Outcome, Head         string
	Directory, RecordedPath, AdminDir string
	Container                         bool
	Proof                             struct {
		Message  string
		SetAside []string
	}
	Reasons []reason
}

type reason struct {
	Code, Site, Message string
	Items               []string
	Waived              bool
}

type holding struct {
	Kind, Name, Disposition, Code, Message, Remedy, Commit, Site, Submodule string
	Waived                                                                  bool
}

func (h holding) atRisk() bool {
	return h.Disposition == "local_only" || h.Disposition == "uncommitted"
}

// byContent is how a proof or a holding admits that commits will go.
const byContent = "commit messages"

// runGate runs the built gate in the clone. Empty arguments are left out.
func (w *world) runGate(args ...string) gittest.Result {
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "" })
	return w.run(w.clone, w.gate, append(args, "--format=json", "--no-transcript")...)
}

// read returns the gate's report, which must agree with its exit code.
func (w *world) read(args ...string) report {
	// A bare clone's site is its git directory, and the directory around that is none.
	if i := slices.Index(args, "."); i >= 0 && w.bare() {
		args[i] = w.common()
	}
	result := w.runGate(args...)
	var r report
	if err := json.Unmarshal([]byte(result.Stdout), &r); err != nil {
		w.Fatalf("%q printed no report: %v\n%s", args, err, result.Stderr)
	}
	exits := map[string]int{"converged": 0, "removable": 0, "unconverged": 1, "keep": 1, "unknown": 3}
	if want, known := exits[r.Outcome]; !known || result.Exit != want {
		w.Fatalf("%q says %q and exits %d", args, r.Outcome, result.Exit)
	}
	return r
}

// ask reads a repository at rest. No step damages one, so the gate is never unable to look.
func (w *world) ask(args ...string) report {
	r := w.read(args...)
	for _, reason := range r.reasons() {
		if slices.Contains([]string{"git-refused", "unreadable", "limit", "not-asked"}, reason.Code) {
			w.Fatalf("%q could not look at %s: %s", args, reason.Site, reason.Message)
		}
	}
	return r
}

// reasons returns each reason once, although every site repeats those nested in it.
func (r report) reasons() []reason {
	var all []reason
	for _, s := range r.Sites {
		all = append(all, s.ownReasons()...)
	}
	return all
}

func (s site) ownReasons() []reason {
	return slices.DeleteFunc(slices.Clone(s.Reasons), func(r reason) bool { return r.Site != s.Path })
}

func (s site) has(codes ...string) bool {
	return slices.ContainsFunc(s.ownReasons(), func(r reason) bool { return slices.Contains(codes, r.Code) })
}

// siteOf returns the site that answers for a working tree, or an empty one.
func (r report) siteOf(t *tree) site {
	if t.around != nil {
		return r.siteOf(t.around)
	}
	for _, s := range r.Sites {
		if t.dir != "" && s.Directory == t.dir || t.gitDir != "" && (s.Directory == t.gitDir || t.dir == "" && s.AdminDir == t.gitDir) {
			return s
		}
	}
	return site{}
}

// isOutOfSight reports whether the report says that it cannot find a registered tree's directory.
func (r report) isOutOfSight(t *tree) bool {
	return slices.ContainsFunc(r.Sites, func(s site) bool { return s.AdminDir == t.gitDir && s.has("out-of-sight") })
}

// names reports whether the report has a stray file, or a directory above it, as a site that is unaccounted for.
func (r report) names(stray item) bool {
	return slices.ContainsFunc(r.Sites, func(s site) bool {
		return s.Directory != "" && under(s.Directory, stray.carrier) && s.has("unaccounted")
	})
}

// admits reports whether a proof says that a tip's commits will go. The clone's
// proof leaves a branch that is checked out to the worktree that has it.
func (r report) admits(i item) bool {
	says := func(s site) bool { return strings.Contains(s.Proof.Message, byContent) }
	return says(r.siteOf(i.tree)) ||
		strings.HasPrefix(i.path, "refs/") && slices.ContainsFunc(r.Sites, func(s site) bool { return s.Head == i.id && says(s) })
}

// setsAside reports whether the proof names the file, or a directory above it.
func (s site) setsAside(file string) bool {
	return slices.ContainsFunc(s.Proof.SetAside, func(entry string) bool {
		name, _, _ := strings.Cut(entry, " (")
		return under(strings.Trim(name, `"/`), file)
	})
}
