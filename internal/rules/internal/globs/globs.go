// Package globs checks the globs that people give in flags and config files, and writes the globs
// that a report suggests.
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

// ForFiles checks a glob for paths inside a working tree, and returns its clean form. base is the
// directory in which the glob was typed. With base /home/me/app, "/data/*.csv" is accepted, and
// "/home/me/app/data" and "../data" are refused.
func ForFiles(glob, base string) (string, error) {
	glob = paths.Clean(glob)
	// A leading slash means the top of the working tree, so an absolute path would silently match
	// nothing.
	wholePath := paths.IsAbs(glob) && (glob[0] != '/' || base != "/" && base != glob && paths.Within(base, glob))
	switch {
	case wholePath:
		return "", fmt.Errorf("%q is a whole path: write it from the top of the working tree", glob)
	case glob == "." || glob == "/" || strings.HasPrefix(glob+"/", "../"):
		return "", fmt.Errorf("%q is not a glob for paths inside a working tree", glob)
	}
	return glob, Check(glob)
}

// CheckCost refuses a glob whose braces make too many combinations. Matching tries every one:
// "{a,b}{c,d}" has four, and thirty such pairs have a billion.
func CheckCost(glob string) error {
	// The limit grows with the glob's length, so that one long list such as "*.{a,b,c,…}" is always
	// accepted.
	most := max(1024, len(glob))
	// A group is a brace that is still open. It counts the combinations in the alternatives that
	// are finished, and those in the alternative being read. The first group stands for the whole
	// glob.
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

// Blanket reports whether a glob is empty or has only stars and slashes, like "**/*", and so names
// nothing in particular.
func Blanket(glob string) bool { return strings.Trim(glob, "*/") == "" }

// Escape returns a glob that matches the path name, and that can be pasted into a flag, an input of
// the Action or a config file. Those do not all take a backslash as an escape, and some split at
// commas. So a wildcard is put in brackets, and any other awkward character becomes "?":
//
//	[id].tsx    [[]id].tsx
//	a,b.txt     a?b.txt
func Escape(name string) string {
	if !strings.ContainsFunc(name, mayNeedEscape) {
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

// mayNeedEscape is false for the characters that most names are made of. It lets [Escape] return
// early, which matters when a finding has very many names.
func mayNeedEscape(r rune) bool {
	plain := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '-' <= r && r <= '9' || r == '_' // "-./" come just before the digits
	return !plain
}
