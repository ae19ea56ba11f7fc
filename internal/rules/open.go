package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// The oldest git whose behaviour the rules are tested against.
const oldestMajor, oldestMinor = 2, 34

// A namedPath is a path that the caller asked about.
type namedPath struct {
	path   string
	exists bool
	from   probe.Answer
}

// open finds the repository and what git knows of its sites. An error is bad usage.
func (r *reading) open(t *inquiry.Task) error {
	r.everywhere.Site = "."
	l := &r.everywhere
	search, err := r.plan(t)
	r.start = search.Dir
	if err != nil || !l.Settled() {
		return err
	}
	var found bool
	r.clone, found = forest.Locate(t, l, search)
	if r.findsOwnTree() {
		if err := r.climb(t, search, found); err != nil {
			return err
		}
	}
	gitVersion := probe.Question{Op: probe.Version, Site: l.Site}
	if found {
		t.Prefetch(gitVersion, r.clone.ConfigQuestion())
	}
	if !r.checkVersion(t, gitVersion) || !found || !r.clone.Configure(t, l) {
		return nil
	}
	if err := r.readConfig(t, &r.clone); err != nil {
		return err
	}
	r.settings = r.file.plus(r.Flags)
	if r.Command == report.WorktreeCommand {
		r.clone.ListSomeRefs = r.listOwnRefs
	}
	r.forest = forest.Find(t, r.clone, r.settings.layout(r.clone.Dir))
	if r.Explain && len(r.named) == 0 {
		r.named = []namedPath{{path: r.forest.Here().Path, exists: true}}
	}
	return nil
}

// findsOwnTree reports whether the reading is about the working tree in which someone is at work, wherever in it they are.
func (r *reading) findsOwnTree() bool {
	return r.Command == report.WorktreeCommand && !r.Top
}

// climb goes on from a submodule, a nested clone or a deleted directory to the working tree around it.
func (r *reading) climb(t *inquiry.Task, search forest.Search, found bool) error {
	if r.everywhere.Resolve(t, paths.From(r.Cwd, r.Dir)).Value.Kind == listing.Absent {
		// What was deleted in a place was a worktree, and no part of the one around it.
		rel, _ := paths.Rel(r.clone.Start, search.Dir)
		if _, inPlace := search.FromPlace("/" + rel); inPlace || r.clone.Start == "" {
			return doesNotExist(search.Dir)
		}
	}
	if found {
		r.clone = forest.Enclosing(t, r.clone, search.Layout)
	}
	return nil
}

func doesNotExist(dir string) error { return fmt.Errorf("%s does not exist", words.Name(dir)) }

// plan resolves the paths that were named, and says where to look for the repository.
func (r *reading) plan(t *inquiry.Task) (forest.Search, error) {
	l := &r.everywhere
	search := forest.Search{Layout: r.Flags.layout(""), Top: r.Top}
	given := paths.From(r.Cwd, r.Dir)
	start := l.Resolve(t, given)
	search.Dir = cmp.Or(start.Value.Text, paths.Clean(given))
	if start.Value.Kind == listing.Absent && !r.Top && !r.findsOwnTree() {
		return search, doesNotExist(search.Dir)
	}
	for _, name := range r.Paths {
		r.named = append(r.named, r.resolveNamed(t, name, search.Dir))
	}
	if len(r.named) > 0 && r.Dir == "" {
		first := r.named[0]
		_, inPlace := search.FromPlace(first.path)
		search.Dir, search.PastPlaces = first.path, inPlace
		if inPlace || !first.exists {
			search.Dir = paths.Dir(first.path)
		}
	}
	return search, nil
}

// resolveNamed takes a relative path from the working directory, where a
// command that acts on the answer would take it. Only if nothing is there does
// it start at the directory that the caller named.
func (r *reading) resolveNamed(t *inquiry.Task, name, dir string) namedPath {
	if trimmed := strings.TrimRight(name, "/"); strings.Trim(trimmed, ":") == trimmed && trimmed != "" {
		name = trimmed
	}
	var found namedPath
	for _, base := range []string{r.Cwd, dir} {
		got := r.everywhere.Lookup(t, probe.Resolve, "", paths.From(base, name))
		found = namedPath{cmp.Or(got.Value[0].Text, paths.Join(base, name)), got.Value[0].Kind != listing.Absent, got.Answer}
		if found.exists {
			break
		}
	}
	return found
}

func (r *reading) checkVersion(t *inquiry.Task, q probe.Question) bool {
	got := inquiry.Get(t, &r.everywhere, q, parse.Version)
	v := got.Value
	r.gitVersion = v.Text
	if len(got.Answer.Argv) > 0 {
		r.gitPath = got.Answer.Argv[0]
	}
	const hint = "install git 2.34 or newer, and put it on PATH"
	switch {
	case got.Answer.State == probe.Refused:
		refusal := &r.everywhere.Reasons[len(r.everywhere.Reasons)-1]
		refusal.Hint, refusal.Tag = hint, verdict.NoUsableGit
	case got.OK && slices.Compare([]int{v.Major, v.Minor}, []int{oldestMajor, oldestMinor}) < 0:
		r.everywhere.Add(verdict.Reason{
			Code: verdict.GitRefused, Tag: verdict.NoUsableGit, Summary: "git is too old", Hint: hint,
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

func (r *reading) checkout() Checkout {
	c := Checkout{
		Path: cmp.Or(r.clone.Dir, r.start), GitVersion: r.gitVersion, GitPath: r.gitPath, Config: r.config, Directories: r.directories(),
	}
	if r.forest != nil {
		c.Head, c.Branch = headOf(cmp.Or(r.forest.Here().Admin, r.forest.Root.Admin))
	}
	return c
}

func headOf(a *forest.Admin) (head, branch string) {
	return a.Head(), words.Name(strings.TrimPrefix(a.Branch, "refs/heads/"))
}
