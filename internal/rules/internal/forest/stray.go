package forest

import (
	"path"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// A Stray is a candidate site that no registration is joined to.
type Stray struct {
	Path string
	// Vendored says that it lies among the main working tree's ignored files,
	// outside every place, and holds nothing precious.
	Vendored bool
	// Litter names the files that do not count as bytes in a plain directory.
	Litter []string
	// MayBeClone says that it has a .git, and lies outside every place.
	MayBeClone bool
	// ByBare says that it lies in or beside a bare repository.
	ByBare bool
}

// Admit makes a site of each stray that exists. Git is never asked about one.
func (f *Forest) Admit(t *inquiry.Task, strays []Stray) {
	slices.SortStableFunc(strays, func(a, b Stray) int { return paths.Compare(a.Path, b.Path) })
	strays = slices.CompactFunc(strays, func(a, b Stray) bool { return a.Path == b.Path })
	strays = slices.DeleteFunc(strays, func(s Stray) bool { return f.At(s.Path) != nil })
	if f.full || len(f.Sites)+len(strays) > MaxSites+1 {
		f.overflow(strays)
		return
	}
	inquiry.Each(t, strays, f.examine)
}

// overflow keeps every site that holds a stray which was not looked at.
func (f *Forest) overflow(strays []Stray) {
	marked := map[*Site]bool{}
	for _, stray := range strays {
		holder := f.Holder(stray.Path)
		if holder == nil {
			holder = f.Root
		}
		if !marked[holder] {
			marked[holder] = true
			overLimit(&holder.Found, "there are more than 10,000 sites", holder.Found.Answers...)
		}
	}
}

func (f *Forest) examine(t *inquiry.Task, stray Stray) {
	seen := f.Root.Ledger()
	top := seen.Walk(t, stray.Path, "top")
	kind := listing.Denied
	if len(top.Value) > 0 {
		kind = top.Value[0].Kind
	}
	if kind == listing.Absent && top.OK || f.At(stray.Path) != nil {
		return
	}
	s := f.add(stray.Path, report.UnaccountedSite, true)
	s.Found.Adopt(seen)
	switch {
	case !top.OK || f.tooDeep(s):
		s.About = "a directory that was not read"
	case kind == listing.Link:
		unaccounted(s, "a symlink, which is never followed", "look at what it points to; the link itself holds no work")
	case kind == listing.Repo:
		f.examineDotGit(t, s, stray)
	case kind != listing.Dir && stray.ByBare:
		unaccounted(s, "a file that lies in no working tree", "look at it, and move it into a worktree if it matters")
	case kind != listing.Dir:
		unaccounted(s, "a file where a worktree should be", "look at it, and move it if it matters")
	default:
		files := f.countBytes(t, s, stray.Litter)
		if len(files) == 0 {
			s.Kind = report.DirectorySite
			s.holdsNoBytes("a directory with no files of its own")
			return
		}
		unaccounted(s, "a plain directory, not a worktree, with "+words.Count(len(files), "file")+": "+words.Some(files),
			"look at its files, and move them into a worktree if they matter")
	}
}

func unaccounted(s *Site, what, hint string) {
	s.About = what
	r := verdict.Reason{
		Code: verdict.Unaccounted, Summary: "not this clone's to answer for",
		Message: "not this clone's to answer for: " + what, Hint: hint,
	}
	if s.Vendored {
		r.Tag = verdict.MainIgnored
	}
	s.Found.Add(r, s.Found.Answers...)
}

func (f *Forest) examineDotGit(t *inquiry.Task, s *Site, stray Stray) {
	own := "ask it yourself: " + words.Command("converge-gate", "check", s.Path)
	dotGit := s.Found.Read(t, s.Path+"/.git")
	gitfile := parse.ReadGitfile(dotGit.Value.Text)
	// What was once a worktree is never just ignored content.
	s.Vendored = stray.Vendored && dotGit.OK && !slices.Contains(paths.Suffixes(path.Dir(paths.Clean(gitfile.Target))), "worktrees")
	switch {
	case !dotGit.OK:
		s.About = "a directory whose .git was not read"
		return
	case dotGit.Value.Kind == listing.Dir:
		unaccounted(s, "an independent repository", own)
		return
	case gitfile.Worktree == "":
		unaccounted(s, "its .git is malformed, or is no worktree's gitfile", "look at its .git; git worktree repair rewrites a worktree's")
		return
	}
	target := s.Found.Resolve(t, paths.From(s.Path, f.rewrite(gitfile.Target)))
	admin := f.admins[gitfile.Worktree]
	registered := admin != nil
	if registered && !admin.ledger.Settled() {
		s.Found.Adopt(&admin.ledger)
	}
	switch {
	case !s.Found.Settled() || !f.registryKnown:
		unaccounted(s, "a worktree whose registration could not be read", "see the other reasons")
	case target.Value.Kind != listing.Absent && !paths.Within(f.registry, target.Value.Text):
		unaccounted(s, "a worktree of another repository", own)
	case registered || target.Value.Kind != listing.Absent:
		unaccounted(s, "its gitfile names the registration "+words.Name(gitfile.Worktree)+", which does not belong to it alone: a copy, or moved by hand",
			"if it was moved, run git worktree repair in it; if it is a copy, compare it with the original")
	default:
		f.examineExpired(t, s)
	}
}

func (f *Forest) examineExpired(t *inquiry.Task, s *Site) {
	s.Kind, s.About = report.ExpiredSite, "a worktree whose registration is gone"
	files := f.countBytes(t, s, nil)
	if len(files) == 0 {
		s.holdsNoBytes(s.About + ", with no files of its own")
		return
	}
	reason := verdict.Reason{
		Code: verdict.NothingToAskThrough, Summary: "its registration is gone",
		Message: "its registration is gone, so git cannot say whether its " + words.Count(len(files), "file") + " would be lost: " + words.Some(files),
		Items:   words.Names(files, inquiry.MostItems), Count: len(files),
		Hint: "compare it with a fresh worktree (git diff --no-index), and copy over what matters",
	}
	s.Found.AddFinding(finding.Finding{Reason: reason, All: finding.Named(files...)}, s.Found.Answers...)
}

// countBytes returns a site's own files, and admits the sites nested in it.
func (f *Forest) countBytes(t *inquiry.Task, s *Site, litter []string) []string {
	var files []string
	var nested []Stray
	walk := s.Found.Walk(t, s.Path, "enter", "caches")
	for _, r := range walk.Value {
		switch r.Kind {
		case listing.Absent:
			s.Found.Add(Changed("the directory"), walk.Answer)
		case listing.Repo:
			nested = append(nested, Stray{Path: s.Path + "/" + r.Text})
		case listing.File, listing.Link:
			if !slices.Contains(litter, path.Base(r.Text)) {
				files = append(files, r.Text)
			}
		}
	}
	f.Admit(t, nested)
	return files
}

// Absent adds a site for a path that was asked about and is no site.
func (f *Forest) Absent(p string, exists bool, from probe.Answer) {
	s := f.add(p, report.UnaccountedSite, exists)
	s.Found.Answers = append(s.Found.Answers, from)
	what := "it is no site of the clone at " + words.Name(f.Dir)
	if !exists {
		what = "it does not exist, and the clone at " + words.Name(f.Dir) + " has no registration for it"
	}
	unaccounted(s, what, "name the top of a worktree; converge-gate removable lists them all")
}
