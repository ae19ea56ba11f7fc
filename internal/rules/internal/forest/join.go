package forest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// A match is one registration with the directories that name it back.
type match struct {
	*Admin
	// here is what lies at the recorded path, after the map.
	here listing.Record
	dirs []string
}

// Find finds every site that git knows. The sites that only a look through the
// working trees can find are added by [Forest.Admit].
func Find(t *inquiry.Task, c Clone, layout Layout) *Forest {
	f := &Forest{Clone: c, Layout: layout, admins: map[string]*Admin{}, occupied: map[string]*Site{}}
	f.Root = f.add(c.Dir, report.CloneSite, true)
	f.Root.Found.Adopt(&c.found)
	f.Root.Tree, f.Root.Main = c.HasTree(), c.Super == nil || c.Super.Main
	f.Root.Admin = &Admin{Dir: c.Common, ledger: *f.Root.Ledger()}

	admins := f.readRegistry(t)
	inquiry.Each(t, append(admins, f.Root.Admin), func(t *inquiry.Task, a *Admin) {
		a.read(t)
		if f.Reftable() {
			a.checkTables(t, f.RefDir(f.Root.Admin), f.RefDir(a))
		}
	})
	f.Root.Found.Adopt(&f.Root.Admin.ledger)
	f.Root.About = "the main working tree"
	var byBare []Stray
	if !f.Root.Tree && f.Super == nil {
		byBare = f.bareStrays(t)
		f.checkBareIndex(t)
	}
	if !f.Root.Tree {
		f.Root.holdsNoBytes("a repository with no main working tree")
	}

	matches := f.match(t, admins)
	f.Unplaced = !f.registryKnown
	var strays []Stray
	// taken are the paths that belong to a registration, whether it has been joined yet or not.
	taken := map[string]bool{}
	for _, m := range matches {
		if len(m.dirs) == 1 {
			taken[m.dirs[0]] = true
		}
	}
	for _, m := range matches {
		if len(m.dirs) == 1 && f.At(m.dirs[0]) == nil {
			f.join(m)
			continue
		}
		f.Unplaced = f.Unplaced || m.Recorded == "" || !m.ledger.Settled()
		for _, dir := range m.dirs {
			strays = append(strays, Stray{Path: dir})
		}
		strays = append(strays, f.leaveUnjoined(t, m, taken)...)
	}
	for _, dir := range c.others {
		strays = append(strays, Stray{Path: dir})
	}
	for _, s := range f.Sites {
		if s.Tree && f.tooDeep(s) {
			s.Tree = false
			s.Admin.Listing.OK = false
		}
	}
	f.Admit(t, slices.Concat(strays, f.outsidePlaces(t), byBare))
	f.readHeads(t)
	return f
}

// match returns the registrations with the shortest recorded path first.
func (f *Forest) match(t *inquiry.Task, admins []*Admin) []*match {
	matches := make([]*match, len(admins))
	for i, a := range admins {
		matches[i] = &match{Admin: a}
	}
	inquiry.Each(t, matches, func(t *inquiry.Task, m *match) {
		if m.Recorded == "" {
			return
		}
		m.here = m.ledger.Lookup(t, probe.Resolve, "", f.rewrite(m.Recorded)).Value[0]
		if m.here.Kind == listing.Dir && f.namesBack(t, m.Admin, m.here.Text) {
			m.dirs = []string{m.here.Text}
			m.Container = f.rewrite(m.Recorded) != m.Recorded
			return
		}
		for _, dir := range f.bySuffix(t, m.Admin) {
			if f.namesBack(t, m.Admin, dir) {
				m.dirs = append(m.dirs, dir)
				m.Container = true
			}
		}
	})
	slices.SortStableFunc(matches, func(a, b *match) int { return cmp.Compare(len(a.Recorded), len(b.Recorded)) })
	return matches
}

// bySuffix returns the directories with a gitfile whose path, relative to the
// clone and leading "../" aside, is the end of the recorded one.
func (f *Forest) bySuffix(t *inquiry.Task, a *Admin) []string {
	suffixes := paths.Suffixes(a.Recorded)
	suffixes = suffixes[max(0, len(suffixes)-4*MaxDepth):]
	parent := paths.Dir(f.Dir)
	clone, _ := paths.Rel(parent, f.Dir)
	var candidates, dirs []string
	for _, suffix := range suffixes {
		candidates = append(candidates, paths.Clean(clone+"/"+suffix)+"/.git", suffix+"/.git")
	}
	for i, r := range a.ledger.Lookup(t, probe.Kinds, parent, candidates...).Value {
		if r.Kind == listing.File {
			dirs = append(dirs, paths.Dir(paths.Join(parent, candidates[i])))
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// namesBack reports whether dir's gitfile names the registration, and leads
// either to it or, as a container's does, nowhere.
func (f *Forest) namesBack(t *inquiry.Task, a *Admin, dir string) bool {
	dotGit := a.ledger.Read(t, dir+"/.git").Value
	if dotGit.Kind == listing.Link {
		return a.isAt(t, a.ledger.Resolve(t, dir+"/.git").Value)
	}
	gitfile := parse.ReadGitfile(dotGit.Text)
	if gitfile.Worktree != a.Name {
		return false
	}
	if gitfile.Target == a.Dir {
		return true
	}
	mapped := f.rewrite(gitfile.Target)
	target := a.ledger.Resolve(t, paths.From(dir, mapped)).Value
	a.Dangling = a.Dangling || target.Kind == listing.Absent || mapped != gitfile.Target
	return target.Kind == listing.Absent || a.isAt(t, target)
}

// isAt reports whether a resolved path is the registration's directory. Letter case
// and bind mounts can give one directory two real paths.
func (a *Admin) isAt(t *inquiry.Task, target listing.Record) bool {
	switch {
	case target.Kind != listing.Dir:
		return false
	case target.Text == a.Dir, target.Text == a.ledger.Resolve(t, a.Dir).Value.Text:
		return true
	}
	q := a.ledger.About(probe.Identity, "")
	q.Input = string(probe.ListOf(a.Dir, target.Text))
	both := inquiry.Get(t, &a.ledger, q, parse.Identities(2))
	return both.OK && both.Value[0].Is(both.Value[1])
}

func (f *Forest) join(m *match) {
	s := f.add(m.dirs[0], report.WorktreeSite, true)
	s.Admin, s.Tree = m.Admin, true
	s.Found.Adopt(&m.ledger)
	s.About = "a worktree of this clone"
	if m.Container {
		s.About += ", recorded as " + words.Name(m.Recorded)
	}
	if paths.Within(s.Path, f.Common) {
		s.Found.Add(verdict.Reason{
			Code: verdict.Unaccounted, Summary: "holds the repository",
			Message: "this worktree holds the repository's own git directory",
			Hint:    "move the worktree away from the clone with git worktree move",
		}, s.Found.Answers...)
	}
}

// leaveUnjoined adds the site of a registration that has no directory, and
// returns whatever else lies where that would be.
func (f *Forest) leaveUnjoined(t *inquiry.Task, m *match, taken map[string]bool) []Stray {
	where, inSight := f.place(t, m)
	// Two containers can record paths that end alike, or are the same. Each registration is a site of its own.
	displaced := taken[where]
	if displaced {
		where = m.Recorded
		if taken[where] || m.here.Kind != listing.Absent {
			where = m.Dir
		}
	}
	taken[where] = true
	s := f.add(where, report.RegistrationSite, false)
	s.Admin = m.Admin
	s.Found.Adopt(&m.ledger)
	switch {
	case m.Recorded == "" && m.ledger.Settled():
		s.Found.Add(verdict.Reason{
			Code: verdict.OutOfSight, Summary: "out of sight",
			Message: "the registration " + words.Name(m.Name) + " does not record where its worktree is",
			Hint:    "if you know the directory, git worktree repair DIR records it again",
		}, s.Found.Answers...)
	case !inSight && m.ledger.Settled():
		s.Found.Add(verdict.Reason{
			Code: verdict.OutOfSight, Summary: "out of sight",
			Message: "it is registered under " + words.Name(paths.Dir(where)) + ", which does not exist here: it may be alive on another mount",
			Hint:    "mount it, say where it is with --map FROM=TO, or pass --allow out-of-sight if it is gone for good",
		}, s.Found.Answers...)
	}
	s.holdsNoBytes("a registration with no directory")
	if m.Recorded == "" || displaced {
		return nil
	}
	return []Stray{{Path: where}}
}

// place says where an unjoined registration's worktree would be, and whether its
// absence from there means that it is gone.
func (f *Forest) place(t *inquiry.Task, m *match) (where string, inSight bool) {
	if m.Recorded == "" {
		return m.Dir, false
	}
	where = cmp.Or(m.here.Text, m.Recorded)
	if m.here.Kind != listing.Absent || paths.Within(f.Dir, where) {
		return where, true
	}
	for _, outer := range slices.Backward(f.Sites) {
		if outer.Tree && outer.Admin.Recorded != "" {
			if rest, ok := paths.Rel(outer.Admin.Recorded, m.Recorded); ok {
				m.Container = outer.Admin.Container
				return paths.Join(outer.Path, rest), true
			}
		}
	}
	if m.ledger.Resolve(t, paths.Dir(where)).Value.Kind == listing.Dir {
		return where, true
	}
	if rest, ok := f.FromPlace(where); ok {
		m.Container = true
		return paths.Join(f.Dir, rest), true
	}
	return where, false
}

// outsidePlaces returns the entries of the places that lie outside the clone.
func (f *Forest) outsidePlaces(t *inquiry.Task) []Stray {
	var strays []Stray
	l := &f.Root.Found
	for _, place := range f.Places {
		if f.Super != nil || !paths.IsAbs(place) && !strings.HasPrefix(place, "../") {
			continue
		}
		dir := l.Resolve(t, paths.From(f.Dir, place)).Value
		if dir.Kind != listing.Dir {
			continue
		}
		for name, entry := range inquiry.Get(t, l, l.About(probe.Entries, dir.Text), parse.Entries).Value {
			if name != "." && (entry.Kind == listing.Dir || entry.Kind == listing.Link) {
				strays = append(strays, Stray{Path: paths.From(dir.Text, name)})
			}
		}
	}
	return strays
}
