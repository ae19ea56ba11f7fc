package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/forest"
	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/listing"
	"github.com/converge-gate/converge-gate/internal/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
	"github.com/converge-gate/converge-gate/verdict"
)

// The oldest git whose behaviour the rules are tested against.
const oldestMajor, oldestMinor = 2, 34

// A reading is one run of the rules. It depends on its request and its answers alone.
type reading struct {
	request
	// file holds the config file's settings, and settings those in force.
	file, settings settings
	config         *report.Config
	configPath     string

	git   transcripts.Git
	start string
	// clone is what the search found, even if git would not read it.
	clone forest.Clone
	// forest is nil if the repository could not be opened.
	forest *forest.Forest
	named  []target
	// everywhere holds the reasons that bear on every site.
	everywhere inquiry.Ledger
	notes      []string
}

// A target is a path that the caller asked about.
type target struct {
	path   string
	exists bool
	from   probe.Answer
}

// open finds the repository and what git knows of its sites. An error is bad usage.
func (r *reading) open(t *inquiry.Task) error {
	r.everywhere.Site = "."
	l := &r.everywhere
	search, err := r.plan(t)
	if r.start = search.Dir; err != nil || !l.Settled() {
		return err
	}
	var found bool
	r.clone, found = forest.Locate(t, l, search)
	version := probe.Question{Op: probe.Version, Site: l.Site}
	if found {
		t.Prefetch(version, r.clone.ConfigQuestion())
	}
	if !r.checkVersion(t, version) || !found || !r.clone.Configure(t, l) {
		return nil
	}
	if err := r.readConfig(t, &r.clone); err != nil {
		return err
	}
	r.settings = r.file.plus(r.flags)
	r.forest = forest.Grow(t, r.clone, r.settings.layout(r.clone.Dir))
	if r.explain && len(r.named) == 0 {
		r.named = []target{{path: r.here().Path, exists: true}}
	}
	return nil
}

// plan resolves the paths that were named, and says where to look for the repository.
func (r *reading) plan(t *inquiry.Task) (forest.Search, error) {
	l := &r.everywhere
	search := forest.Search{Layout: r.flags.layout(""), Top: r.top}
	given := paths.From(r.cwd, r.dir)
	start := l.Resolve(t, given)
	if search.Dir = cmp.Or(start.Value.Text, paths.Clean(given)); start.Value.Kind == listing.Absent && !r.top {
		return search, fmt.Errorf("%s does not exist", words.Name(search.Dir))
	}
	for _, name := range r.targets {
		r.named = append(r.named, r.resolveTarget(t, name, search.Dir))
	}
	if len(r.named) > 0 && r.dir == "" {
		first := r.named[0]
		_, inPlace := search.FromPlace(first.path)
		if search.Dir, search.PastPlaces = first.path, inPlace; inPlace || !first.exists {
			search.Dir = paths.Dir(first.path)
		}
	}
	return search, nil
}

// resolveTarget takes a relative path from the working directory, where a
// command that acts on the answer would take it. Only if nothing is there does
// it start at the directory that the caller named.
func (r *reading) resolveTarget(t *inquiry.Task, name, dir string) target {
	if trimmed := strings.TrimRight(name, "/"); strings.Trim(trimmed, ":") == trimmed && trimmed != "" {
		name = trimmed
	}
	var found target
	for _, base := range []string{r.cwd, dir} {
		got := r.everywhere.Lookup(t, probe.Resolve, "", paths.From(base, name))
		found = target{cmp.Or(got.Value[0].Text, paths.Join(base, name)), got.Value[0].Kind != listing.Absent, got.Answer}
		if found.exists {
			break
		}
	}
	return found
}

func (r *reading) checkVersion(t *inquiry.Task, q probe.Question) bool {
	got := inquiry.Get(t, &r.everywhere, q, parse.Version)
	v := got.Value
	if r.git.Version = v.Text; len(got.Answer.Argv) > 0 {
		r.git.Path = transcripts.Text(got.Answer.Argv[0])
	}
	const hint = "install git 2.34 or newer, and put it on PATH"
	switch {
	case got.Answer.State == probe.Refused:
		r.everywhere.Reasons[len(r.everywhere.Reasons)-1].Hint = hint
	case got.OK && slices.Compare([]int{v.Major, v.Minor}, []int{oldestMajor, oldestMinor}) < 0:
		r.everywhere.Add(verdict.Reason{
			Code: verdict.GitRefused, Summary: "git is too old", Hint: hint,
			Message: "git " + v.Text + " is too old: the oldest supported is 2.34",
		}, got.Answer)
		return false
	}
	return got.OK
}

// directories returns the tops of everything that is being judged.
func (r *reading) directories() []string {
	dirs := []string{r.clone.Common, r.clone.Dir}
	if r.forest != nil {
		for _, s := range r.forest.Sites {
			dirs = append(dirs, s.Path)
		}
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" })
}

// here returns the site at which the reading started.
func (r *reading) here() *forest.Site {
	if s := r.forest.At(r.forest.Start); s != nil {
		return s
	}
	return r.forest.Root
}

func (r *reading) checkout() transcripts.Checkout {
	c := transcripts.Checkout{Path: transcripts.Text(cmp.Or(r.clone.Dir, r.start))}
	if r.forest != nil {
		c.Head, c.Branch = headOf(cmp.Or(r.here().Admin, r.forest.Root.Admin))
	}
	return c
}

func headOf(a *forest.Admin) (head, branch string) {
	return a.Head(), words.Name(strings.TrimPrefix(a.Branch, "refs/heads/"))
}
