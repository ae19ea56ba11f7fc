// Package words turns names and counts into text that is safe to show.
package words

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/rangetable"
)

// Name returns a name from a repository as one line of printable UTF-8. A name with an unprintable
// character is quoted and escaped, as in "a\nb". So is a name that starts with a double quote, so that two
// different names never look alike.
func Name(s string) string {
	if Printable(s) && !strings.HasPrefix(s, `"`) {
		return s
	}
	return `"` + Escape(backslashed.Replace(s)) + `"`
}

var backslashed = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// unicode15 has the only characters that can count as printable. Quoted names are recorded in questions
// and verdicts, so a build with newer Unicode tables must quote a name in the same way, or a replay would
// differ.
var unicode15 = rangetable.Assigned("15.0.0")

func printable(r rune) bool {
	return strconv.IsPrint(r) && (r < utf8.RuneSelf || unicode.Is(unicode15, r))
}

// Printable reports whether s is UTF-8 with no control or invisible character.
func Printable(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool { return !printable(r) })
}

// Escape returns s with everything unprintable written as a backslash escape.
func Escape(s string) string {
	if Printable(s) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		_, n := utf8.DecodeRuneInString(s)
		if c := s[:n]; Printable(c) {
			b.WriteString(c)
		} else {
			quoted := strconv.QuoteToASCII(c)
			b.WriteString(quoted[1 : len(quoted)-1])
		}
		s = s[n:]
	}
	return b.String()
}

// Inert escapes a line so that a CI runner does not take it for a command. GitHub's runner obeys "::" at
// the start of a line, even after white space, and "##[" anywhere in it.
func Inert(line string) string {
	line = strings.ReplaceAll(line, "##[", `##\[`)
	if text := strings.TrimLeft(line, " \t"); strings.HasPrefix(text, "::") {
		return line[:len(line)-len(text)] + `\` + text
	}
	return line
}

// Line turns a message into one printable line, and cuts it after 400 bytes.
func Line(s string) string {
	const most = 400
	s = Escape(strings.Join(strings.Fields(s), " "))
	if len(s) <= most {
		return s
	}
	return strings.ToValidUTF8(s[:most], "") + "…"
}

// Count returns "1 file" or "3 files".
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ry"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	case strings.HasSuffix(noun, "s"), strings.HasSuffix(noun, "ch"), strings.HasSuffix(noun, "sh"):
		noun += "es"
	default:
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Some lists the first three names and counts the rest, as in "a, b, c and 2 more".
func Some(names []string) string {
	const most = 3
	shown := Names(names, most)
	if rest := len(names) - len(shown); rest > 0 {
		return strings.Join(shown, ", ") + " and " + strconv.Itoa(rest) + " more"
	}
	return strings.Join(shown, ", ")
}

// Names returns the first n names, each made printable by [Name].
func Names(names []string, n int) []string {
	var shown []string
	for _, name := range names[:min(n, len(names))] {
		shown = append(shown, Name(name))
	}
	return shown
}

// Short abbreviates an object id.
func Short(oid string) string {
	return oid[:min(len(oid), 10)]
}

// Nearest returns the choice that a user who typed s most likely meant: the first that starts with s, or
// else the one with the smallest edit distance from s.
func Nearest[S ~string](s string, choices []S) S {
	s = strings.ToLower(s[:min(len(s), 100)])
	distance := func(choice S) int {
		if strings.HasPrefix(string(choice), s) {
			return 0
		}
		return levenshtein.ComputeDistance(s, string(choice))
	}
	return slices.MinFunc(choices, func(a, b S) int { return distance(a) - distance(b) })
}
