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

// A pairing is one registration with the directories whose gitfiles point back at it. The
// registration can be joined only if there is exactly one such directory.
type pairing struct {
	*Admin
	// atRecordedPath is what lies at the path that the registration records, after --map is
	// applied.
	atRecordedPath listing.Record
	dirs           []string
}

// Find finds every site that git knows. The sites that only a look through the
// working trees can find are added by [Forest.Admit].
func Find(t *inquiry.Task, c Clone, layout Layout) *Forest {
	f := &Forest{Clone: c, Layout: layout, admins: map[string]*Admin{}, occupied: map[string]*Site{}}
	f.Root = f.add(c.Dir, report.CloneSite, true)
	f.Root.Found.Adopt(&c.found)
	f.Root.Tree, f.Root.Main = c.HasTree(), c.Super == nil || c.Super.Main
	f.Root.Admin = &Admin{Dir: c.Common, ledger: *f.Root.Ledger()}

	f.refFiles = f.lookAtRefFiles(t, false)
	admins := f.readRegistry(t)
	inquiry.Each(t, append(admins, f.Root.Admin), func(t *inquiry.Task, a *Admin) {
		a.read(t)
		if f.Reftable() {
			a.checkReftables(t, f.RefDir(f.Root.Admin), f.RefDir(a))
		}
	})
	f.Root.Found.Adopt(&f.Root.Admin.ledger)
	f.Root.About = "the main working tree"
	var nearBare []Stray
	if !f.Root.Tree && f.Super == nil {
		nearBare = f.bareStrays(t)
		f.checkBareIndex(t)
	}
	if !f.Root.Tree {
		f.Root.proveNoFiles("a repository with no main working tree")
	}

	pairings := f.pairWithDirs(t, admins)
	f.WorktreeMayBeAnywhere = !f.registryKnown
	var strays []Stray
	// taken has the paths that belong to a registration, including those that the loop below has
	// yet to join.
	taken := map[string]bool{}
	for _, p := range pairings {
		if len(p.dirs) == 1 {
			taken[p.dirs[0]] = true
		}
	}
	for _, p := range pairings {
		if len(p.dirs) == 1 && f.At(p.dirs[0]) == nil {
			f.join(p)
			continue
		}
		f.WorktreeMayBeAnywhere = f.WorktreeMayBeAnywhere || p.Recorded == "" || !p.ledger.Settled()
		for _, dir := range p.dirs {
			strays = append(strays, Stray{Path: dir})
		}
		strays = append(strays, f.addWithoutDir(t, p, taken)...)
	}
	for _, dir := range c.possibleTrees {
		strays = append(strays, Stray{Path: dir})
	}
	for _, s := range f.Sites {
		if s.Tree && f.tooDeep(s) {
			s.Tree = false
			s.Admin.Listing.OK = false
		}
	}
	f.Admit(t, slices.Concat(strays, f.straysInOuterPlaces(t), nearBare))
	f.readHeads(t)
	return f
}

// pairWithDirs finds the directories that point back at each registration. It tries the recorded
// path first, and then the paths that end like it.
//
// The result has the shortest recorded path first, so a worktree is joined before the worktrees
// inside it.
func (f *Forest) pairWithDirs(t *inquiry.Task, admins []*Admin) []*pairing {
	pairings := make([]*pairing, len(admins))
	for i, a := range admins {
		pairings[i] = &pairing{Admin: a}
	}
	inquiry.Each(t, pairings, func(t *inquiry.Task, p *pairing) {
		if p.Recorded == "" {
			return
		}
		p.atRecordedPath = p.ledger.Lookup(t, probe.Resolve, "", f.rewrite(p.Recorded)).Value[0]
		if p.atRecordedPath.Kind == listing.Dir && f.pointsBack(t, p.Admin, p.atRecordedPath.Text) {
			p.dirs = []string{p.atRecordedPath.Text}
			p.Container = f.rewrite(p.Recorded) != p.Recorded
			return
		}
		for _, dir := range f.bySuffix(t, p.Admin) {
			if f.pointsBack(t, p.Admin, dir) {
				p.dirs = append(p.dirs, dir)
				p.Container = true
			}
		}
	})
	slices.SortStableFunc(pairings, func(a, b *pairing) int { return cmp.Compare(len(a.Recorded), len(b.Recorded)) })
	return pairings
}

// bySuffix guesses where a worktree is when its recorded path means nothing on this machine. It
// tries each ending of that path inside the clone and beside the clone, and returns the directories
// that have a gitfile. For a clone at /home/me/clone:
//
//	recorded in a container        found here
//	/workspace/.worktrees/login    /home/me/clone/.worktrees/login
//	/src/clone-login               /home/me/clone-login
func (f *Forest) bySuffix(t *inquiry.Task, a *Admin) []string {
	suffixes := paths.Suffixes(a.Recorded)
	suffixes = suffixes[max(0, len(suffixes)-4*maxDepth):]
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

// pointsBack reports whether the .git in dir belongs to the registration. A gitfile must end in the
// registration's name, and must lead either to the registration or to a path that does not exist,
// as one written in a container does. A .git that is a symlink must lead to the registration.
func (f *Forest) pointsBack(t *inquiry.Task, a *Admin, dir string) bool {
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

// isAt reports whether a resolved path is the registration's directory. Comparing the paths is not
// enough: a bind mount, or a file system that ignores letter case, can give one directory two real
// paths.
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

// join adds the site of a registration whose one directory was found.
func (f *Forest) join(p *pairing) {
	s := f.add(p.dirs[0], report.WorktreeSite, true)
	s.Admin, s.Tree = p.Admin, true
	s.Found.Adopt(&p.ledger)
	s.About = "a worktree of this clone"
	if p.Container {
		s.About += ", recorded as " + words.Name(p.Recorded)
	}
	if paths.Within(s.Path, f.Common) {
		s.Found.Add(verdict.Reason{
			Code: verdict.Unaccounted, Summary: "contains the repository",
			Message: "this worktree contains the repository's own git directory",
			Hint:    "move the worktree away from the clone with git worktree move",
		}, s.Found.Answers...)
	}
}

// addWithoutDir adds the site of a registration that could not be joined to a directory. It returns
// the worktree's expected path as a stray, since something else may lie there.
func (f *Forest) addWithoutDir(t *inquiry.Task, p *pairing, taken map[string]bool) []Stray {
	where, inSight := f.expectedPath(t, p)
	// Two containers can record the same path, or paths that end alike. Each registration still
	// needs a site of its own, so the later one is named by its recorded path or, if that is in use
	// too, by its directory under .git/worktrees.
	displaced := taken[where]
	if displaced {
		where = p.Recorded
		if taken[where] || p.atRecordedPath.Kind != listing.Absent {
			where = p.Dir
		}
	}
	taken[where] = true
	s := f.add(where, report.RegistrationSite, false)
	s.Admin = p.Admin
	s.Found.Adopt(&p.ledger)
	switch {
	case p.Recorded == "" && p.ledger.Settled():
		s.Found.Add(verdict.Reason{
			Code: verdict.OutOfSight, Summary: "its directory was not found",
			Message: "the registration " + words.Name(p.Name) + " does not record where its worktree is",
			Hint:    "if you know the directory, git worktree repair DIR records it again",
		}, s.Found.Answers...)
	case !inSight && p.ledger.Settled():
		s.Found.Add(verdict.Reason{
			Code: verdict.OutOfSight, Summary: "its directory was not found",
			Message: "it is registered under " + words.Name(paths.Dir(where)) + ", which does not exist here: it may still exist in a container or on a disk that is not mounted",
			Hint:    "mount it, say where it is with --map FROM=TO, or pass --allow out-of-sight if it is gone for good",
		}, s.Found.Answers...)
	}
	s.proveNoFiles("a worktree whose directory is missing")
	if p.Recorded == "" || displaced {
		return nil
	}
	return []Stray{{Path: where}}
}

// expectedPath says where the worktree of an unjoined registration would be on this machine.
// inSight is true if finding nothing there shows that the worktree is gone, and false if the
// worktree may only be out of reach:
//
//	recorded path                 on this machine                 inSight
//	/home/me/login                /home/me exists                 true
//	/workspace/.worktrees/login   taken to be inside the clone    true
//	/mnt/usb/login                /mnt/usb does not exist         false
func (f *Forest) expectedPath(t *inquiry.Task, p *pairing) (where string, inSight bool) {
	if p.Recorded == "" {
		return p.Dir, false
	}
	where = cmp.Or(p.atRecordedPath.Text, p.Recorded)
	if p.atRecordedPath.Kind != listing.Absent || paths.Within(f.Dir, where) {
		return where, true
	}
	// If the path was recorded inside another worktree, look wherever that worktree was found.
	for _, outer := range slices.Backward(f.Sites) {
		if outer.Tree && outer.Admin.Recorded != "" {
			if rest, ok := paths.Rel(outer.Admin.Recorded, p.Recorded); ok {
				p.Container = outer.Admin.Container
				return paths.Join(outer.Path, rest), true
			}
		}
	}
	if p.ledger.Resolve(t, paths.Dir(where)).Value.Kind == listing.Dir {
		return where, true
	}
	if rest, ok := f.FromPlace(where); ok {
		p.Container = true
		return paths.Join(f.Dir, rest), true
	}
	return where, false
}

// straysInOuterPlaces returns the directories and symlinks in the places that lie outside the
// clone, such as "../worktrees". Reading the working trees would never come across those.
func (f *Forest) straysInOuterPlaces(t *inquiry.Task) []Stray {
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
