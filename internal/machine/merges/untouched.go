package merges

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/probe"
)

// untouched reads blobs in threes: a base, an edit of it, and a later version. For each three it says
// "y" if the later version shows no trace of the edit, and "n" otherwise. There is no trace if it has
// none of the lines that the edit added, and still has at least half of the pairs of neighbouring lines that the edit
// separated. One pair would not do, since a pair such as "return nil" and "}" may have been written again elsewhere.
// For example, with one letter a line, "a b c D" has no trace of the edit from "a b c d" to "a B c d".
func untouched(q probe.Question, in *bufio.Reader) (string, error) {
	var answers []string
	var three []*string
	var buffer []byte
	err := git.EachObject(in, func(o git.BatchObject) error {
		if o.Missing() {
			return io.ErrUnexpectedEOF
		}
		text, err := readText(o, &buffer)
		three = append(three, text)
		if err != nil || len(three) < 3 {
			return err
		}
		answer := "n\n"
		if !slices.Contains(three, nil) && hasNoTrace(linesOf(*three[0]), linesOf(*three[1]), linesOf(*three[2])) {
			answer = "y\n"
		}
		answers = append(answers, answer)
		three = nil
		return nil
	})
	if err != nil || len(answers) < strings.Count(q.Input, "\n")/3 {
		return "", cmp.Or(err, io.ErrUnexpectedEOF)
	}
	return strings.Join(answers, ""), nil
}

// readText returns nil for an object that is binary or too large to merge.
func readText(o git.BatchObject, buffer *[]byte) (text *string, err error) {
	if o.Size > largestMerge {
		return nil, nil
	}
	*buffer, err = o.Start(*buffer, o.Size)
	if err != nil || bytes.IndexByte(*buffer, 0) >= 0 {
		return nil, err
	}
	return new(string(*buffer)), nil
}

// textLines has a text's lines, and its pairs of neighbours. The start and the end count as empty lines.
type textLines struct {
	lines map[string]bool
	pairs map[[2]string]bool
}

func linesOf(text string) textLines {
	count := strings.Count(text, "\n") + 1
	t := textLines{make(map[string]bool, count), make(map[[2]string]bool, count)}
	previous := ""
	for line := range strings.Lines(text) {
		t.lines[line] = true
		t.pairs[[2]string{previous, line}] = true
		previous = line
	}
	t.pairs[[2]string{previous, ""}] = true
	return t
}

func hasNoTrace(base, edited, later textLines) bool {
	for line := range edited.lines {
		if !base.lines[line] && later.lines[line] {
			return false
		}
	}
	kept, gone := 0, 0
	for pair := range base.pairs {
		switch {
		case edited.pairs[pair]:
		case later.pairs[pair]:
			kept++
		default:
			gone++
		}
	}
	return kept > 0 && kept >= gone
}
