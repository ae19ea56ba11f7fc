package probe

import (
	"bufio"
	"io"
	"strings"
)

// untouched reads blobs in threes: a base, an edit of it, and a later version. For each three it says
// "y" if the later version shows no trace of the edit, and "n" otherwise. There is no trace if it
// has none of the lines that the edit added, and still has two neighbours that the edit parted.
func untouched(q Question, in *bufio.Reader) (string, error) {
	var out strings.Builder
	var buffer []byte
	for range strings.Count(q.Input, "\n") / 3 {
		var three [3]*string
		for i := range three {
			header, err := in.ReadString('\n')
			size, here := objectSize(header)
			if err != nil || !here {
				return "", io.ErrUnexpectedEOF
			}
			three[i], err = readText(in, size, &buffer)
			if err != nil {
				return "", err
			}
		}
		answer := "n\n"
		if three[0] != nil && three[1] != nil && three[2] != nil && hasNoTrace(linesOf(*three[0]), linesOf(*three[1]), linesOf(*three[2])) {
			answer = "y\n"
		}
		out.WriteString(answer)
	}
	return out.String(), nil
}

// textLines has a text's lines, and its pairs of neighbours. The start and the end count as empty lines.
type textLines struct {
	lines map[string]bool
	pairs map[[2]string]bool
}

func linesOf(text string) textLines {
	t := textLines{map[string]bool{}, map[[2]string]bool{}}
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
	for pair := range base.pairs {
		if !edited.pairs[pair] && later.pairs[pair] {
			return true
		}
	}
	return false
}
