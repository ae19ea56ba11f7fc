package configfile

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// mostKeys is far more than a person writes in a file of this size. The library compares
// each key with all those before it, and goes through the whole file for each one that it
// does not know, so that a small file of many keys would take minutes.
func mostKeys(text string) int {
	return min(5000, 25_000_000/(1+strings.Count(text, "\n")), (1<<30)/(1+len(text)))
}

// A word is a key or a string of the file.
type word struct {
	// number counts the words from the top of the file.
	number, line int
	// inHeader is set for a key between the brackets that start a table.
	inHeader bool
}

// start comes before every word.
var start = word{line: 1}

// A wordIndex lists, in order, where each text stands as a key and as a value. It
// serves only to name lines: what the file says is the library's to decide.
type wordIndex struct{ keys, values map[string][]word }

var (
	// token matches a comment, one of the four kinds of string, or a bare key.
	token = regexp.MustCompile(`#.*|"""(?s:\\.|[^\\])*?""""?"?|'''(?s:.)*?''''?'?|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|[\w-]+`)
	// header matches what stands on a line before the first key of a table's name.
	header = regexp.MustCompile(`^[ \t]*\[\[?[ \t]*$`)
)

func indexWords(text string) (wordIndex, error) {
	index := wordIndex{map[string][]word{}, map[string][]word{}}
	most := mostKeys(text)
	at, offset, keys, depth := start, 0, 0, 0
	for _, span := range token.FindAllStringIndex(text, -1) {
		gap, spelled := text[offset:span[0]], text[span[0]:span[1]]
		at.number++
		at.line += strings.Count(gap, "\n")
		lineStart := strings.LastIndexByte(gap, '\n') + 1
		// Inside a list, a bracket at the start of a line opens another list.
		depth += brackets(gap[:lineStart])
		at.inHeader = depth == 0 && (lineStart > 0 || offset == 0) && header.MatchString(gap[lineStart:])
		depth += brackets(gap[lineStart:])
		offset = span[1]

		next := strings.TrimLeft(text[offset:], " \t")
		switch name := unquote(spelled); {
		case spelled[0] == '#':
		case at.inHeader, strings.HasPrefix(next, "="), strings.HasPrefix(next, "."):
			index.keys[name] = append(index.keys[name], at)
			keys++
		default:
			index.values[name] = append(index.values[name], at)
		}
		if keys > most {
			return index, fmt.Errorf("line %d: the file has too many keys: one of its size may have %d", at.line, most)
		}
		at.line += strings.Count(spelled, "\n")
	}
	return index, nil
}

// brackets returns how many more brackets a text opens than it closes.
func brackets(text string) int { return strings.Count(text, "[") - strings.Count(text, "]") }

func unquote(spelled string) string {
	if text, err := strconv.Unquote(spelled); err == nil && spelled[0] == '"' {
		return text
	}
	return strings.Trim(spelled, `"'`)
}

func (x wordIndex) findKey(name string, after word) word   { return find(x.keys[name], after) }
func (x wordIndex) findValue(text string, after word) word { return find(x.values[text], after) }

// find returns the first of the words that follows another. If there is none, as
// for a string with an unusual escape, that other one is the nearest known place.
func find(words []word, after word) word {
	i, _ := slices.BinarySearchFunc(words, after.number+1, func(w word, number int) int { return w.number - number })
	if i == len(words) {
		return after
	}
	return words[i]
}
