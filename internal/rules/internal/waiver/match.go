package waiver

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/dirt"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// A subject is what the glob of a waiver is matched against. It depends on the code:
//
//	sites    locked:.worktrees/*
//	files    ignored:*.log
//	refs     unpushed:wip/*
type subject int

const (
	sites subject = iota
	files
	refs
)

func subjectOf(code verdict.Code) subject {
	switch code {
	case verdict.Uncommitted, verdict.Ignored:
		return files
	case verdict.Unpushed, verdict.Squashed, verdict.Stash, verdict.RefOnly:
		return refs
	}
	return sites
}

// matches reports whether a waiver's glob matches one item of a finding. For a finding about a site
// as a whole, item is the zero value. A site is matched by its last name if the glob has no slash,
// and otherwise by its path from the clone or its absolute path.
func (s *Set) matches(w Waiver, f finding.Finding, item finding.Item) bool {
	switch {
	case subjectOf(f.Code) != sites && item.Name == "":
		return false // the finding does not say what it is about
	case subjectOf(f.Code) == files:
		return dirt.Precious([]string{w.Glob}, filePath(f, item))
	case subjectOf(f.Code) == refs:
		return slices.ContainsFunc(refNames(f, item), func(name string) bool { return doublestar.MatchUnvalidated(w.Glob, name) })
	case subjectOf(w.Code) == files: // a waiver of ignored files, and a repository that lies among them
		return dirt.Precious([]string{w.Glob}, sitePath(f))
	case !strings.Contains(w.Glob, "/"):
		return doublestar.MatchUnvalidated(w.Glob, path.Base(sitePath(f)))
	}
	return doublestar.MatchUnvalidated(strings.TrimPrefix(w.Glob, "/"), sitePath(f)) ||
		doublestar.MatchUnvalidated(w.Glob, paths.Join(s.Clone, sitePath(f)))
}

// filePath returns an item's path from the top of the site. A file in the submodule lib is
// "lib/notes.txt", so the waiver "uncommitted:/notes.txt" does not cover it.
func filePath(f finding.Finding, item finding.Item) string {
	return path.Join(f.Submodule, item.Name)
}

// sitePath returns the path of the site or submodule that a finding is about.
func sitePath(f finding.Finding) string { return paths.Join(f.Site, f.Submodule) }

// refNames returns the names against which a glob for refs is matched, the one to suggest first. A
// branch has "wip" and "refs/heads/wip". In the submodule lib it has "lib:wip" and
// "lib:refs/heads/wip".
func refNames(f finding.Finding, item finding.Item) []string {
	var names []string
	for _, prefix := range []string{"refs/heads/", "refs/tags/"} {
		if short, ok := strings.CutPrefix(item.Name, prefix); ok {
			names = append(names, short)
		}
	}
	if f.Holding.Kind == report.DetachedHolding && f.Holding.Name == f.Site {
		names = append(names, "HEAD")
	}
	names = append(names, item.Name)
	if f.Submodule != "" {
		for i, name := range names {
			names[i] = f.Submodule + ":" + name // git allows no colon in a ref's name, so this is unambiguous
		}
	}
	return names
}

// singleFiles yields each file under an item that stands for a directory, and any other item as it
// is. It builds no slice, since a directory can have millions of files.
func singleFiles(item finding.Item) iter.Seq[finding.Item] {
	return func(yield func(finding.Item) bool) {
		if len(item.Under) == 0 {
			yield(item)
		}
		for _, name := range item.Under {
			if !yield(finding.Item{Name: name, State: item.State, Precious: item.Precious, Tracked: item.Tracked}) {
				return
			}
		}
	}
}
