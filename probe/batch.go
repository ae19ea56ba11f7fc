package probe

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// eachObject reduces the output of cat-file --batch to one line for each object, made from
// its first bytes, so that no content is recorded. An object that is not here is an error.
func eachObject(most int, line func(start []byte) string) reducer {
	return func(_ Question, in *bufio.Reader) (string, error) {
		var out strings.Builder
		for {
			header, err := in.ReadString('\n')
			if errors.Is(err, io.EOF) {
				return out.String(), nil
			} else if err != nil {
				return "", err
			}
			size, here := objectSize(header)
			if !here {
				return "", fmt.Errorf("an object is not here: %.64s", header)
			}
			start, err := in.Peek(min(size, most))
			if err != nil {
				return "", err
			}
			out.WriteString(line(start) + "\n")
			if _, err := in.Discard(size + 1); err != nil {
				return "", err
			}
		}
	}
}

// objectSize reads a header that ends in the size, or else in "missing".
func objectSize(header string) (int, bool) {
	size, err := strconv.Atoi(strings.TrimSpace(header[strings.LastIndexByte(header, ' ')+1:]))
	return size, err == nil && size >= 0
}

var taggerLine = regexp.MustCompile(`\Aobject .*\ntype .*\ntag .*\ntagger .*<(.*)> (\d{1,18}) `)

// tagger gives "time email", or "0" for a tag that names nobody.
func tagger(tag []byte) string {
	if m := taggerLine.FindSubmatch(tag); m != nil {
		return string(m[2]) + " " + string(m[1])
	}
	return "0"
}

var pointerLines = regexp.MustCompile(`\Aversion https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\r?\n`)

// pointee gives the id of the LFS object that a blob points to, or "-".
func pointee(blob []byte) string {
	if m := pointerLines.FindSubmatch(blob); m != nil {
		return string(m[1])
	}
	return "-"
}

// withTrees keeps the lines "commit tree" whose tree is in Args.
func withTrees(q Question, in *bufio.Reader) (string, error) {
	wanted := map[string]bool{}
	for _, tree := range q.Args.Items() {
		wanted[tree] = true
	}
	var out strings.Builder
	lines := bufio.NewScanner(in)
	for lines.Scan() {
		if _, tree, _ := strings.Cut(lines.Text(), " "); wanted[tree] {
			delete(wanted, tree)
			out.WriteString(lines.Text() + "\n")
		}
	}
	return out.String(), lines.Err()
}
