package scan

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/zricethezav/gitleaks/v8/detect/codec"

	"github.com/converge-gate/converge-gate/internal/lazy"
)

// colourStarts are the ways to write the start of a terminal's colour code: as it is, and escaped as in a notebook or a script.
var (
	colourStarts = []string{"\x1b[", `\u001b[`, `\u001B[`, `\x1b[`, `\033[`, `\e[`}
	colourCode   = lazy.Regexp(`(?:\x1b|\\u001[bB]|\\x1b|\\033|\\e)\[[0-9;]*[mK]`)
)

// withoutColours returns the lines that have colour codes, each twice. A code can stand between a word and a token,
// or inside a token, where grep marks a match. So it is read once as a space and once as nothing.
func withoutColours(text string) string {
	if !containsAny(text, colourStarts) {
		return ""
	}
	var plain strings.Builder
	for line := range strings.Lines(text) {
		if containsAny(line, colourStarts) {
			parts := colourCode().Split(line, -1)
			plain.WriteString(strings.Join(parts, " ") + "\n" + strings.Join(parts, "") + "\n")
		}
	}
	return plain.String()
}

// decoded returns the text with one layer of base64, hexadecimal, percent-encoding or \u escapes taken off.
// It returns "" if nothing in it decodes to text.
func decoded(text string) string {
	if !mayBeEncoded(text) {
		return ""
	}
	plain, parts := codec.NewDecoder().Decode(text, nil)
	if len(parts) == 0 {
		return ""
	}
	return plain
}

// mayBeEncoded spares the decoder, which is slow, the checksums and pictures whose first bytes are already no text.
func mayBeEncoded(text string) bool {
	const sample = 16
	if containsAny(text, []string{"%", `\u`, "U+"}) {
		return true
	}
	for start, end := range runs(text, &base64Bytes) {
		if end-start < sample {
			continue
		}
		first := text[start : start+sample]
		for _, decode := range []func(string) ([]byte, error){base64.StdEncoding.DecodeString, base64.URLEncoding.DecodeString, hex.DecodeString} {
			if plain, err := decode(first); err == nil && isText(string(plain)) {
				return true
			}
		}
	}
	return false
}

// isText accepts printable ASCII and white space.
func isText(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return c < '\t' || c > '~' })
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
