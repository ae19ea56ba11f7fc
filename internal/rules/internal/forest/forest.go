// Package forest answers the first question: what is at each site?
//
// A site is a directory that is a worktree, was one, or lies where one is expected. A forest is all
// the sites of one repository. What is at a site decides which of the other questions can be asked
// there.
//
// "git worktree list" is not enough. It leaves out broken worktrees, and it believes paths that
// were recorded inside a container. So this package reads git's files itself. Git links a worktree
// to its clone in both directions:
//
//	clone/
//	├── .git/                   the common directory
//	│   └── worktrees/login/    the registration, with the worktree's HEAD and index
//	│       └── gitdir          "/home/me/clone/.worktrees/login/.git"
//	└── .worktrees/             a place: a directory in which tools keep worktrees
//	    ├── login/
//	    │   └── .git            the gitfile: "gitdir: /home/me/clone/.git/worktrees/login"
//	    └── old/                a stray: no registration belongs to it
//
// The steps are:
//
//  1. [Locate] goes up to the first .git, and [Clone.Configure] works out where the main working
//     tree is.
//  2. [Find] reads each registration.
//  3. A registration is joined to the one directory whose gitfile points back at it. A
//     registration without such a directory is still a site, because its HEAD and its index may be
//     all that reaches some work.
//  4. Reading the working trees turns up strays. [Forest.Admit] says what each stray is, without
//     running git in it.
//  5. [Submodules] and [Forest.NestedClones] find the repositories inside a site. Each of those
//     gets a forest of its own.
package forest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/witness"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// A forest with more sites, or with sites nested more deeply, gets the reason [verdict.Limit].
const (
	maxSites = 10_000
	maxDepth = 64
)

// DefaultPlaces returns the directories, relative to the clone, in which tools keep worktrees.
func DefaultPlaces() []string {
	return []string{".claude/worktrees", ".qwen/worktrees", ".gemini/worktrees", ".worktrees", ".wt"}
}

// A Layout says where worktrees are to be expected.
type Layout struct {
	// Places are the directories whose entries should each be a worktree, such as ".worktrees".
	Places []string
	// Map has the values of --map.
	Map []Rewrite
}

// A Rewrite says that the paths which git recorded under From are under To on this machine. With
// From "/workspace" and To "/home/me/clone", "/workspace/.git" means "/home/me/clone/.git".
type Rewrite struct{ From, To string }

// rewrite returns a recorded path as it is on this machine. The longest From that matches wins.
func (l Layout) rewrite(p string) string {
	mapped, longest := p, 0
	for _, r := range l.Map {
		if rest, ok := paths.Rel(r.From, p); ok && len(r.From) > longest {
			mapped, longest = paths.Join(r.To, rest), len(r.From)
		}
	}
	return mapped
}

// FromPlace returns the end of an absolute path, starting at the first place in it. For
// "/workspace/.worktrees/login" that is ".worktrees/login". The result is false if the path lies in
// no place.
func (l Layout) FromPlace(p string) (string, bool) {
	first := len(p)
	for _, place := range l.Places {
		if i := strings.Index(p, "/"+place+"/"); i >= 0 {
			first = min(first, i)
		}
	}
	if first == len(p) {
		return "", false
	}
	return p[first+1:], true
}

// A Site is a directory that is a worktree, was one, or lies where one is expected.
//
// Two sites can have the same Path. If a worktree is deleted and a plain directory is made at its
// path, the registration is one site and the directory is another.
type Site struct {
	// Found has the site's name, and the answers and reasons that this package found for it.
	Found inquiry.Ledger
	// About describes the site for a report, as in "a worktree of this clone".
	About string
	// Path is the site's absolute path. If the directory is gone, Path is where it would be.
	Path string
	Kind report.SiteKind
	// Exists is set when something is at Path and belongs to this site.
	Exists bool
	// Tree is set when the site has a working tree that git can be asked about.
	Tree bool
	// Admin is the site's git directory. It is nil for a site that git does not know.
	Admin *Admin
	// Main is set for the main working tree, and for the repositories inside it at any depth.
	Main bool
	// Vendored is set for another repository among the main working tree's ignored files, such as a
	// dependency that a build has cloned into an ignored third_party directory.
	Vendored bool
	// NoFiles is the witness for a site that was shown to have no files of its own.
	NoFiles witness.NoFiles

	// outermost is Path. For a submodule, it is the Path of the outermost site around the
	// submodule.
	outermost string
	// repositories are the common directories of the site's repository and of each repository
	// around that one.
	repositories []string
}

// Ledger returns an empty ledger for another question about the site.
func (s *Site) Ledger() *inquiry.Ledger {
	return &inquiry.Ledger{Site: s.Found.Site, Submodule: s.Found.Submodule}
}

// Git returns what is needed to ask git about the site. The site must have an Admin.
func (s *Site) Git() inquiry.Git {
	g := inquiry.Git{Site: s.Found.Site, GitDir: s.Admin.Dir, WorkTree: s.Admin.Dir}
	if s.Tree {
		g.WorkTree = s.Path
	}
	return g
}

// Askable reports whether git may be asked about the site: git knows the site, and its git
// directory could be listed.
func (s *Site) Askable() bool { return s.Admin != nil && s.Admin.Listing.OK }

// proveNoFiles describes a site that has no files of its own, and gives it the NoFiles witness
// unless a reason was found.
func (s *Site) proveNoFiles(about string) {
	s.About = about
	if s.Found.Settled() {
		s.NoFiles = witness.NewNoFiles(witness.Claim{Site: s.Found.Site, Message: about}, s.Admin != nil, s.Found.Answers...)
	}
}

// A Forest is one repository's sites.
type Forest struct {
	Clone
	Layout
	// Root is the site of the clone itself. Sites are all the sites, with Root first.
	Root  *Site
	Sites []*Site
	// Heads has the answer that resolved every site's HEAD, or the reason why that failed.
	Heads *inquiry.Ledger
	// WorktreeMayBeAnywhere is set when a registration could not be read, or records no path. Its
	// worktree might then be inside a disposable directory, so those must be searched too.
	WorktreeMayBeAnywhere bool

	// registry is the path of .git/worktrees, and registryKnown is set if listing it succeeded.
	registry      string
	registryKnown bool
	// admins has the registrations by name.
	admins map[string]*Admin
	// occupied has the sites that exist, by path.
	occupied map[string]*Site
	// refFiles is the look at the refs' files that came before any listing of them.
	refFiles inquiry.Got[[]listing.Record]
	// tooManyRegistrations is set when there are more than maxSites, and so none was read.
	tooManyRegistrations bool
}

// At returns the site that exists at exactly this path, or nil.
func (f *Forest) At(dir string) *Site { return f.occupied[dir] }

// Here returns the site at which the reading started.
func (f *Forest) Here() *Site { return cmp.Or(f.At(f.Start), f.Root) }

// SiteAround returns the innermost existing site that contains the path p, or nil. For
// "clone/.worktrees/login/a.txt" that is the worktree login, and not the clone.
func (f *Forest) SiteAround(p string) *Site {
	for dir := range paths.Upward(p) {
		if s := f.occupied[dir]; s != nil {
			return s
		}
	}
	return nil
}

// Known returns the sites that git knows and can be asked about.
func (f *Forest) Known() []*Site {
	return slices.DeleteFunc(slices.Clone(f.Sites), func(s *Site) bool { return !s.Askable() })
}

// WorktreeID returns the id of the holding that stands for a site's uncommitted files.
func (f *Forest) WorktreeID(s *Site) finding.HoldingID {
	return finding.HoldingID{Kind: report.WorktreeHolding, CommonDir: f.Common, Name: s.Admin.Dir, Commit: s.Admin.Head()}
}

// Name returns a path as a report writes it: relative to the clone if it lies inside, and
// printable.
func (f *Forest) Name(p string) string {
	if rel, ok := paths.Rel(f.Dir, p); ok {
		p = rel
	}
	return words.Name(p)
}

func (f *Forest) add(p string, kind report.SiteKind, exists bool) *Site {
	s := &Site{Path: p, Kind: kind, Exists: exists, Found: inquiry.Ledger{Site: f.Name(p)}, outermost: p}
	s.repositories = []string{f.Common}
	if f.Super != nil {
		s.repositories = append(s.repositories, f.Super.repositories...)
		// A report has no entry for a submodule. Its reasons go to the site that contains it.
		s.Found.Site, s.Found.Submodule = f.Super.Found.Site, f.Label
		s.outermost = f.Super.outermost
		if p != f.Dir {
			s.Found.Submodule += " (its worktree " + f.Name(p) + ")"
		}
	}
	f.Sites = append(f.Sites, s)
	if exists {
		f.occupied[p] = s
	}
	return s
}

// tooDeep reports whether a site lies inside more than maxDepth others, and adds a reason to the
// site if so.
func (f *Forest) tooDeep(s *Site) bool {
	depth := 0
	for dir := range paths.Upward(paths.Dir(s.Path)) {
		if f.occupied[dir] != nil {
			depth++
		}
	}
	if depth > maxDepth {
		overLimit(&s.Found, "worktrees nest more than 64 levels deep", s.Found.Answers...)
	}
	return depth > maxDepth
}

func overLimit(l *inquiry.Ledger, message string, from ...probe.Answer) {
	l.Add(verdict.Reason{
		Code: verdict.Limit, Summary: "over a limit", Message: message,
		Hint: "the gate does not read this many worktrees or submodules: look at them by hand",
	}, from...)
}
