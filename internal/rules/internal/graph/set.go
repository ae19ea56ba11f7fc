package graph

import (
	"maps"
	"slices"
)

// A Set is a set of object ids, paths or other names.
type Set map[string]bool

// Sorted returns the members in order, so that a question is the same in every run.
func (s Set) Sorted() []string { return slices.Sorted(maps.Keys(s)) }

// RangeLines returns the input lines that make "git rev-list --stdin" list the commits which from reaches
// and not does not. For example, from {a, b} and not {c} give "a", "b" and "^c".
func RangeLines(from, not Set) []string {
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
