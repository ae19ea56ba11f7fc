// Package forest answers the first question: what is at each site?
//
// The answer decides which of the other questions can be asked there. Git's own
// list of worktrees will not do: it leaves out what is broken, and believes paths
// that were recorded in a container. So the forest is put together from the files:
//
//  1. [Locate] goes up to the first .git, and [Clone.Configure] settles where the
//     main working tree is.
//  2. [Find] reads each registration, the directory under .git/worktrees in which
//     git keeps a worktree's HEAD and index.
//  3. A registration is joined to the one directory whose gitfile names it back.
//     One with no such directory is a site all the same, since it can reach commits.
//  4. Reading the working trees turns up strays: directories that look like sites
//     and are joined to nothing. [Forest.Admit] says what each is, without git.
//  5. [Submodules] and [Forest.NestedClones] find the repositories inside a site.
//     Each gets a forest of its own.
package forest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/witness"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// The limits on a forest.
const (
	MaxSites = 10_000
	MaxDepth = 64
)

// DefaultPlaces are the directories in which tools keep worktrees.
func DefaultPlaces() []string {
	return []string{".claude/worktrees", ".qwen/worktrees", ".gemini/worktrees", ".worktrees", ".wt"}
}

// A Layout says where worktrees are to be expected.
type Layout struct {
	Places []string
	Map    []Rewrite
}

// A Rewrite says that recorded paths under From are under To on this machine.
type Rewrite struct{ From, To string }

func (l Layout) rewrite(p string) string {
	mapped, longest := p, 0
	for _, r := range l.Map {
		if rest, ok := paths.Rel(r.From, p); ok && len(r.From) > longest {
			mapped, longest = paths.Join(r.To, rest), len(r.From)
		}
	}
	return mapped
}

// FromPlace returns the part of an absolute path from its first place on, if it lies in one.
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

// A Site is a directory that is, was, or sits where there should be a worktree.
// A stray directory and a registration that it fails to join share one Path.
type Site struct {
	// Found holds the site's name, and what this question learned.
	Found inquiry.Ledger
	// About says what is there, in words.
	About string
	// Path is where it is, or would be.
	Path string
	Kind report.SiteKind
	// Exists is set when something is at Path that is this site's.
	Exists bool
	// Tree is set when it has a working tree that git can be asked about.
	Tree bool
	// Admin is nil unless git knows the site.
	Admin *Admin
	// Main marks the main working tree, and its submodules at any depth.
	Main bool
	// Vendored marks another repository among the main working tree's ignored files.
	Vendored bool
	// NoBytes is minted for a site that was shown to have no files of its own.
	NoBytes witness.NoBytes

	// outermost is Path or, in a submodule, the path of the site that holds that.
	outermost string
	// repositories are the git directories of its own repository and of each one around that.
	repositories []string
}

// Ledger returns an empty ledger for another question about the site.
func (s *Site) Ledger() *inquiry.Ledger {
	return &inquiry.Ledger{Site: s.Found.Site, Submodule: s.Found.Submodule}
}

// Git returns how to ask git about a site that it knows.
func (s *Site) Git() inquiry.Git {
	g := inquiry.Git{Site: s.Found.Site, GitDir: s.Admin.Dir, WorkTree: s.Admin.Dir}
	if s.Tree {
		g.WorkTree = s.Path
	}
	return g
}

// Askable reports whether git may be asked about the site.
func (s *Site) Askable() bool { return s.Admin != nil && s.Admin.Listing.OK }

func (s *Site) holdsNoBytes(about string) {
	s.About = about
	if s.Found.Settled() {
		s.NoBytes = witness.NewNoBytes(witness.Claim{Site: s.Found.Site, Message: about}, s.Admin != nil, s.Found.Answers...)
	}
}

// A Forest is one repository's sites.
type Forest struct {
	Clone
	Layout
	// Root is the clone's own site, and Sites all of them, Root first.
	Root  *Site
	Sites []*Site
	// Heads holds the answers, or the reasons, behind every site's HEAD.
	Heads *inquiry.Ledger
	// Unplaced is set when a worktree could be anywhere, even in a disposable directory.
	Unplaced bool

	registry      string
	registryKnown bool
	admins        map[string]*Admin
	occupied      map[string]*Site
	full          bool
}

// At returns the site that occupies a directory, or nil.
func (f *Forest) At(dir string) *Site { return f.occupied[dir] }

// Here returns the site at which the reading started.
func (f *Forest) Here() *Site { return cmp.Or(f.At(f.Start), f.Root) }

// Holder returns the innermost site that occupies p or a directory above it, or nil.
func (f *Forest) Holder(p string) *Site {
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

// WorktreeID identifies the holding that is a site's uncommitted files.
func (f *Forest) WorktreeID(s *Site) finding.HoldingID {
	return finding.HoldingID{Kind: report.WorktreeHolding, CommonDir: f.Common, Name: s.Admin.Dir, Commit: s.Admin.Head()}
}

// Name returns how a path is written in a report.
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
		// A submodule is no site: whatever it holds, the site around it holds.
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

// tooDeep puts a limit on a site that lies inside too many others.
func (f *Forest) tooDeep(s *Site) bool {
	depth := 0
	for dir := range paths.Upward(paths.Dir(s.Path)) {
		if f.occupied[dir] != nil {
			depth++
		}
	}
	if depth > MaxDepth {
		overLimit(&s.Found, "sites nest more than 64 levels deep", s.Found.Answers...)
	}
	return depth > MaxDepth
}

func overLimit(l *inquiry.Ledger, message string, from ...probe.Answer) {
	l.Add(verdict.Reason{
		Code: verdict.Limit, Summary: "over a limit", Message: message,
		Hint: "the gate does not read a forest this large: look at it by hand",
	}, from...)
}
