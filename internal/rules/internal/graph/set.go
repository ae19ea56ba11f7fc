package graph

import (
	"maps"
	"slices"
)

// A Set holds object ids, or other names.
type Set map[string]bool

// Sorted returns the members in order, so that a question is the same in every run.
func (s Set) Sorted() []string { return slices.Sorted(maps.Keys(s)) }

// Span returns rev-list's input for the commits that from reaches and not does not.
func Span(from, not Set) []string {
	lines := from.Sorted()
	for _, id := range not.Sorted() {
		lines = append(lines, "^"+id)
	}
	return lines
}

// SetOf returns the set of the names.
func SetOf(names []string) Set {
	s := make(Set, len(names))
	for _, name := range names {
		s[name] = true
	}
	return s
}
