package waiver

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/globs"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/verdict"
)

// A Set is the waivers that are in force in one reading. The zero Set waives nothing.
type Set struct {
	// Clone is the real path from which the paths of sites start.
	Clone string
	// Given are those of the flags and the config files.
	Given []Waiver
	// ByDefault says what the command waives of itself. It may be nil.
	ByDefault func(verdict.Reason) bool
	// Baseline names the earlier run, and Untouched has the keys of what is still as that run had it.
	Baseline  string
	Untouched map[string]bool
	// Forbid are the codes that nothing waives.
	Forbid []string

	used map[Waiver]bool
}

// Apply returns the findings, each marked with what waives it or with what would.
func (s *Set) Apply(findings []finding.Finding) []finding.Finding {
	var all []finding.Finding
	for _, f := range findings {
		all = append(all, s.apply(f)...)
	}
	precious := preciousFiles(all)
	for i, f := range all {
		if !f.Waived && s.mayWaive(f.Reason) {
			all[i].ToWaive = suggest(f, precious[f.Site])
		}
	}
	return all
}

// Used reports whether a waiver has matched anything so far.
func (s *Set) Used(w Waiver) bool { return s.used[w] }

// Forbids reports whether no waiver of a code applies.
func (s *Set) Forbids(code verdict.Code) bool { return slices.Contains(s.Forbid, string(code)) }

func (s *Set) mayWaive(r verdict.Reason) bool {
	r.Waived = true // would it then count as waived under a code that is forbidden?
	return r.Code.Waivable() && !slices.ContainsFunc(s.Forbid, func(code string) bool { return r.WaivedAs(verdict.Code(code)) })
}

// apply returns the finding, or its blocking part and its waived part.
func (s *Set) apply(f finding.Finding) []finding.Finding {
	if !s.mayWaive(f.Reason) {
		return []finding.Finding{f}
	}
	candidates := s.candidates(f.Reason)
	by := map[Waiver]bool{}
	waives := func(item finding.Item) bool {
		w, ok := s.waiverOf(candidates, f, item)
		if ok {
			by[w] = true
		}
		return ok
	}
	var blocking, waived []finding.Item
	byItem := len(s.Untouched) > 0 || slices.ContainsFunc(candidates, func(w Waiver) bool { return w.Glob != "" })
	if byItem && subjectOf(f.Code) != sites && len(f.All) > 0 {
		blocking, waived = divide(f.All, waives)
	} else {
		waives(finding.Item{})
	}
	switch {
	case len(by) == 0:
		return []finding.Finding{f}
	case len(blocking) == 0:
		return []finding.Finding{waivedBy(f, by)}
	}
	return []finding.Finding{part(f, blocking), waivedBy(part(f, waived), by)}
}

// candidates returns the waivers that could bear on a reason, the default last.
func (s *Set) candidates(r verdict.Reason) []Waiver {
	var all []Waiver
	for _, w := range s.Given {
		switch {
		// Another repository among the main working tree's ignored files is ignored content too.
		case w.Code != r.Code && (w.Code != verdict.Ignored || r.Tag != verdict.MainIgnored):
		case r.Tag == verdict.ConfigFile && w.Source == verdict.ByConfig:
		case r.Tag == verdict.Precious && globs.Blanket(w.Glob):
		default:
			all = append(all, w)
		}
	}
	if s.ByDefault != nil && s.ByDefault(r) {
		all = append(all, Waiver{Code: r.Code, Source: verdict.ByDefault})
	}
	return all
}

// waiverOf returns the first waiver that covers an item. Each one that does has been of use.
func (s *Set) waiverOf(candidates []Waiver, f finding.Finding, item finding.Item) (first Waiver, found bool) {
	if s.used == nil {
		s.used = map[Waiver]bool{}
	}
	for _, w := range candidates {
		if w.Glob != "" && !s.matches(w, f, item) {
			continue
		}
		s.used[w] = true
		if !found {
			first, found = w, true
		}
	}
	if !found && s.Untouched[key(f, item)] {
		return Waiver{Code: f.Code, Source: verdict.ByBaseline, Where: s.Baseline}, true
	}
	return first, found
}

// divide sorts items by a test of each single file. A directory stays one item if its files all go the same way.
func divide(items []finding.Item, waives func(finding.Item) bool) (blocking, waived []finding.Item) {
	for _, item := range items {
		var no, yes []finding.Item
		for one := range each(item) {
			if waives(one) {
				yes = append(yes, one)
			} else {
				no = append(no, one)
			}
		}
		switch {
		case len(yes) == 0:
			blocking = append(blocking, item)
		case len(no) == 0:
			waived = append(waived, item)
		default:
			blocking = append(blocking, no...)
			waived = append(waived, yes...)
		}
	}
	return blocking, waived
}

// part restates a finding for some of its items.
func part(f finding.Finding, items []finding.Item) finding.Finding {
	f = f.About(items)
	if subjectOf(f.Code) == files {
		return f
	}
	// Of the findings about refs, only ref-only has more than one.
	var names []string
	for _, item := range items {
		names = append(names, item.Name)
	}
	f.Summary = words.Count(len(names), "ref") + " with no record of the remote's side"
	f.Message = "some objects are reached only by " + f.Summary + ": " + words.Some(names)
	if f.Submodule != "" {
		f.Message = "in submodule " + f.Submodule + ", " + f.Message
	}
	f.Items, f.Count = words.Names(names, inquiry.MostItems), len(names)
	return f
}

func waivedBy(f finding.Finding, by map[Waiver]bool) finding.Finding {
	f.Waived = true
	for w := range by {
		f.WaivedBy = append(f.WaivedBy, w.Shown())
	}
	slices.SortFunc(f.WaivedBy, func(a, b verdict.Waiver) int { return strings.Compare(a.String(), b.String()) })
	return f
}
