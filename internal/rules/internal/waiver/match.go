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

// A subject is what the glob of a waiver is matched against.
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

// matches reports whether a waiver's glob matches one item of a finding. For a
// finding about a site as a whole, the item is zero.
func (s *Set) matches(w Waiver, f finding.Finding, item finding.Item) bool {
	switch {
	case subjectOf(f.Code) != sites && item.Name == "":
		return false // the finding does not say what it is about
	case subjectOf(f.Code) == files:
		return dirt.Precious([]string{w.Glob}, filePath(f, item))
	case subjectOf(f.Code) == refs:
		return slices.ContainsFunc(refNames(f, item), func(name string) bool { return doublestar.MatchUnvalidated(w.Glob, name) })
	case subjectOf(w.Code) == files: // a repository among ignored files
		return dirt.Precious([]string{w.Glob}, sitePath(f))
	case !strings.Contains(w.Glob, "/"):
		return doublestar.MatchUnvalidated(w.Glob, path.Base(sitePath(f)))
	}
	return doublestar.MatchUnvalidated(strings.TrimPrefix(w.Glob, "/"), sitePath(f)) ||
		doublestar.MatchUnvalidated(w.Glob, paths.Join(s.Clone, sitePath(f)))
}

// filePath starts at the top of the site, so that a waiver for one repository's file does not reach into a submodule.
func filePath(f finding.Finding, item finding.Item) string {
	return path.Join(f.Submodule, item.Name)
}

func sitePath(f finding.Finding) string { return paths.Join(f.Site, f.Submodule) }

// refNames returns the names by which a glob can mean some commits, the handiest first.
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
			names[i] = f.Submodule + ":" + name // no ref's own name has a colon
		}
	}
	return names
}

// each yields the single files that an item stands for, or else the item itself. There can be millions.
func each(item finding.Item) iter.Seq[finding.Item] {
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
