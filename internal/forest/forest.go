// Package forest answers the first question: what is at each site?
//
// It finds the clone, joins each registration to the one directory that names
// it back, and says what every other candidate directory is. That decides which
// of the other questions can be asked there.
package forest

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/paths"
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
	if s.About = about; s.Found.Settled() {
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

// Name returns how a path is written in a report.
func (f *Forest) Name(p string) string {
	if rel, ok := paths.Rel(f.Dir, p); ok {
		p = rel
	}
	return words.Name(p)
}

func (f *Forest) add(p string, kind report.SiteKind, exists bool) *Site {
	s := &Site{Path: p, Kind: kind, Exists: exists, Found: inquiry.Ledger{Site: f.Name(p)}}
	if f.Super != nil {
		// A submodule is no site: whatever it holds, the site around it holds.
		s.Found.Site, s.Found.Submodule = f.Super.Found.Site, f.Label
		if p != f.Dir {
			s.Found.Submodule += " (its worktree " + f.Name(p) + ")"
		}
	}
	if f.Sites = append(f.Sites, s); exists {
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
