package scan

import (
	"iter"
	"strings"
)

const (
	// margin is how much of a long line is taken on each side of a word or a keyword.
	margin = 256
	// longestToken is how much further a cut moves to avoid dividing a word.
	longestToken = 2048
)

// excerpts yields the parts of a text that can hold a token: each line that has a word like one, with the line before it,
// where a variable's name may stand. Little of ordinary source code is left, and that is what makes the search fast.
func excerpts(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		covered := 0
		for start, end := range runs(text, &wordBytes) {
			if end <= covered || !isLikeToken(text[start:end]) {
				continue
			}
			from := lineStart(text, start, margin)
			if from > 0 && text[from-1] == '\n' {
				from = lineStart(text, from-1, margin)
			}
			covered = lineEnd(text, end, margin)
			if !yield(text[from:covered]) {
				return
			}
		}
	}
}

// isLikeToken accepts a word of 10 characters with a digit among them, or one of 20 in mixed case.
func isLikeToken(word string) bool {
	if len(word) < 10 {
		return false
	}
	if strings.ContainsAny(word, "0123456789") {
		return true
	}
	for start, end := range runs(word, &base64Bytes) {
		if part := word[start:end]; len(part) >= 20 && part != strings.ToLower(part) && part != strings.ToUpper(part) {
			return true
		}
	}
	return false
}

// A byteSet says of each byte whether it belongs.
type byteSet [256]bool

const lettersAndDigits = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

var (
	hexBytes          = setOf("0123456789abcdefABCDEF")
	alphanumericBytes = setOf(lettersAndDigits)
	base64Bytes       = setOf(lettersAndDigits + "+/_-")
	wordBytes         = setOf(lettersAndDigits + "+/_-=.%~")
)

func setOf(members string) byteSet {
	var set byteSet
	for _, c := range []byte(members) {
		set[c] = true
	}
	return set
}

// runs yields the start and the end of each stretch of a text whose bytes are all in the set.
func runs(text string, set *byteSet) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for end := 0; end < len(text); end++ {
			start := end
			for end < len(text) && set[text[end]] {
				end++
			}
			if end > start && !yield(start, end) {
				return
			}
		}
	}
}

// lineStart returns the start of the line that has the position. If that is more
// than limit bytes back, it returns the start of the word that lies about that far back.
func lineStart(text string, at, limit int) int {
	from := max(0, at-limit)
	if newline := strings.LastIndexByte(text[from:at], '\n'); newline >= 0 {
		return from + newline + 1
	}
	for furthest := max(0, from-longestToken); from > furthest && wordBytes[text[from-1]]; {
		from--
	}
	return from
}

// lineEnd is the counterpart of [lineStart]. The line's own end is included.
func lineEnd(text string, at, limit int) int {
	to := min(len(text), at+limit)
	if newline := strings.IndexByte(text[at:to], '\n'); newline >= 0 {
		return at + newline + 1
	}
	for furthest := min(len(text), to+longestToken); to < furthest && wordBytes[text[to]]; {
		to++
	}
	return to
}

// lowerASCII leaves every byte in its place, which strings.ToLower does not.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if isUpper(c) {
			lower[i] = c + 'a' - 'A'
		}
	}
	return string(lower)
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }
