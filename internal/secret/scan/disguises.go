package scan

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// colourStarts are the ways to write the start of a terminal's colour code: as it is, and escaped as in a notebook or a script.
var (
	colourStarts = []string{"\x1b[", `\u001b[`, `\u001B[`, `\x1b[`, `\033[`, `\e[`}
	colourCode   = pattern(`(?:\x1b|\\u001[bB]|\\x1b|\\033|\\e)\[[0-9;]*[mK]`)
)

// withoutColours returns the ways to read a text that may have colour codes. A code can stand between
// a word and a token, or inside a token, where grep marks a match. So it is read once as a space and once as nothing.
func withoutColours(text string) []string {
	if !slices.ContainsFunc(colourStarts, func(start string) bool { return strings.Contains(text, start) }) {
		return []string{text}
	}
	parts := colourCode().Split(text, -1)
	if len(parts) == 1 {
		return parts
	}
	return []string{strings.Join(parts, " "), strings.Join(parts, "")}
}

// utf16Runs returns the ASCII text that is written with a NUL beside each character, as UTF-16 of either byte order is.
// It asks for no byte order mark, since PowerShell appends UTF-16 to files that began in another encoding.
func utf16Runs(text string) string {
	const shortest = 8
	var narrow, run []byte
	for at := 0; at < len(text); at++ {
		run = run[:0]
		for at < len(text) && text[at] != 0 && text[at] < utf8.RuneSelf && (at+1 == len(text) || text[at+1] == 0) {
			run = append(run, text[at])
			at += 2
		}
		if len(run) >= shortest {
			narrow = append(append(narrow, run...), '\n')
		}
	}
	return string(narrow)
}
