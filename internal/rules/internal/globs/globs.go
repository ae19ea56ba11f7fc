// Package globs checks the globs that people write, and writes globs for them to paste.
package globs

import (
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/words"
)

// Check refuses a glob that is malformed, negated, or too costly to match.
func Check(glob string) error {
	switch {
	case strings.HasPrefix(glob, "!"):
		return fmt.Errorf("%q cannot be negated: name only what it is meant for", glob)
	case strings.HasPrefix(glob+"/", "~/"):
		return fmt.Errorf("only a shell expands the ~ in %q", glob)
	}
	if err := CheckCost(glob); err != nil {
		return err
	}
	if !doublestar.ValidatePattern(glob) {
		return fmt.Errorf("%q is not a glob: a bracket or a brace is not closed", glob)
	}
	return nil
}

// ForFiles checks a glob for paths inside a working tree, as typed in the directory base, and returns its clean form.
func ForFiles(glob, base string) (string, error) {
	glob = paths.Clean(glob)
	// A leading slash anchors a glob, so a whole path would match nothing.
	wholePath := paths.IsAbs(glob) && (glob[0] != '/' || base != "/" && base != glob && paths.Within(base, glob))
	switch {
	case wholePath:
		return "", fmt.Errorf("%q is a whole path: write it from the top of the working tree", glob)
	case glob == "." || glob == "/" || strings.HasPrefix(glob+"/", "../"):
		return "", fmt.Errorf("%q is not a glob for paths inside a working tree", glob)
	}
	return glob, Check(glob)
}

// CheckCost refuses a glob whose braces multiply: a match tries every combination of their alternatives.
func CheckCost(glob string) error {
	// One long list of alternatives costs no more than its length.
	most := max(1024, len(glob))
	// A group is an open brace: the ways to spell its finished alternatives, and its current one.
	type group struct{ finished, current int }
	open := []group{{current: 1}}
	for i := 0; i < len(glob); i++ {
		inner := &open[len(open)-1]
		switch c := glob[i]; {
		case c == '\\':
			i++
		case c == '{':
			open = append(open, group{current: 1})
		case c == ',' && len(open) > 1:
			*inner = group{min(inner.finished+inner.current, most+1), 1}
		case c == '}' && len(open) > 1:
			open = open[:len(open)-1]
			outer := &open[len(open)-1]
			if inner.finished+inner.current > most/outer.current {
				return fmt.Errorf("the braces of %.40q… make more than %d combinations: give several globs, or use *", glob, most)
			}
			outer.current *= inner.finished + inner.current
		}
	}
	return nil
}

// Blanket reports whether a glob names nothing in particular.
func Blanket(glob string) bool { return strings.Trim(glob, "*/") == "" }

// Escape returns a glob for one path, which means the same in a flag, an input and a config file.
// Those take no backslash for an escape, and split at commas, so an awkward character becomes a "?".
func Escape(name string) string {
	if !strings.ContainsFunc(name, needsALook) {
		return name
	}
	var glob strings.Builder
	for i, r := range name {
		atAnEnd := i == 0 || i == len(name)-1
		switch {
		case r == '*', r == '[', r == '?':
			glob.WriteString("[" + string(r) + "]")
		case strings.ContainsRune("{},\"\\\ufffd", r), !words.Printable(string(r)), r == ' ' && atAnEnd, i == 0 && (r == '!' || r == '~'):
			glob.WriteByte('?')
		default:
			glob.WriteRune(r)
		}
	}
	return glob.String()
}

// needsALook passes over the characters of most names, since a finding can have very many.
func needsALook(r rune) bool {
	plain := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '-' <= r && r <= '9' || r == '_' // "-./" come just before the digits
	return !plain
}
