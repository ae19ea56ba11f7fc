package probe

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// carries reduces a stream of blobs to one line of "y", "n" and "?" for each blob that
// has pairs after it, so that no content is recorded. Merging here, rather than
// with merge-tree, runs no merge driver and writes no object.
func carries(_ Question, in *bufio.Reader) (string, error) {
	const mostKept = 128 << 20
	var out strings.Builder
	kept, keptSize := map[string]string{}, 0
	for {
		header, err := in.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return out.String(), nil
		} else if err != nil {
			return "", err
		}
		fields := strings.Fields(header)
		if len(fields) < 2 {
			return "", errors.New("cat-file printed no object header")
		}
		size, err := strconv.Atoi(fields[1])
		if err != nil || size < 0 {
			return "", fmt.Errorf("an object that the comparison needs is not here: %.64s", fields[0])
		}
		text, isText, err := readText(in, size)
		if err != nil {
			return "", err
		}
		pairs := fields[2:]
		if len(pairs) == 0 {
			if keptSize += len(text); isText && keptSize <= mostKept {
				kept[fields[0]] = text
			}
			continue
		}
		for ; len(pairs) >= 2; pairs = pairs[2:] {
			from, hasFrom := kept[pairs[0]]
			to, hasTo := kept[pairs[1]]
			// "?" is a pair that could not be compared, being binary or too large.
			answer := byte('?')
			if isText && hasFrom && hasTo {
				if answer = 'n'; hasChange(text, from, to) {
					answer = 'y'
				}
			}
			out.WriteByte(answer)
		}
		out.WriteByte('\n')
	}
}

// readText consumes an object and the newline after it.
func readText(in *bufio.Reader, size int) (text string, isText bool, err error) {
	const largest = 4 << 20
	if size > largest {
		_, err = in.Discard(size + 1)
		return "", false, err
	}
	data := make([]byte, size+1)
	_, err = io.ReadFull(in, data)
	text = string(data[:size])
	return text, !strings.Contains(text, "\x00"), err
}

// hasChange reports whether a three-way merge of from..to into later would
// change nothing: each of its edits is, exactly and in the same place, one of
// the edits that lead from the same base to later.
func hasChange(later, from, to string) bool {
	wanted := udiff.Lines(from, to)
	for _, edit := range wanted {
		if !strings.Contains(later, edit.New) {
			return false
		}
	}
	made := map[udiff.Edit]bool{}
	for _, edit := range udiff.Lines(from, later) {
		made[edit] = true
	}
	for _, edit := range wanted {
		if !made[edit] {
			return false
		}
	}
	return true
}
