package repository

import (
	"bufio"
	"bytes"
	"fmt"
	"strings"

	"github.com/converge-gate/converge-gate/internal/machine/limit"
	"github.com/converge-gate/converge-gate/probe"
)

// changes reduces a raw log to "commit time mode id mode id path" for each write to a path in Args,
// from the first parent's version to the commit's own, and then an end record. The rest of a long
// history would swamp the transcript.
func changes(q probe.Question, in *bufio.Reader) (string, error) {
	wanted := map[string]bool{}
	for _, name := range q.Args.Items() {
		wanted[name] = true
	}
	var out strings.Builder
	var commit, change []byte
	fields := bufio.NewScanner(in)
	fields.Buffer(make([]byte, 32<<10), probe.MaxAnswer)
	fields.Split(throughNUL)
	for fields.Scan() {
		field, whole := bytes.CutSuffix(fields.Bytes(), []byte{0})
		switch text := bytes.TrimLeft(field, "\n"); {
		case !whole:
			return out.String() + string(field), nil // what was cut short stays so
		case len(change) > 0:
			if wanted[string(field)] && bytes.Count(change, []byte(" ")) >= 4 {
				addWrite(&out, commit, bytes.Fields(change), field)
			}
			change = change[:0]
		case bytes.HasPrefix(text, []byte(":")):
			change = append(change, text...)
		case len(text) > 0:
			commit = append(commit[:0], text...)
		}
		if out.Len() > probe.MaxAnswer {
			return "", limit.ErrTooLarge
		}
	}
	return out.String() + ".\x00", fields.Err()
}

// addWrite is given the fields of a raw diff: a mode for each parent and one for the commit,
// then their ids in the same order, and then a status. For example, ":100644 100755 OLD NEW M".
func addWrite(out *strings.Builder, commit []byte, fields [][]byte, name []byte) {
	sides := len(fields) / 2
	modes, ids := fields[:sides], fields[sides:len(fields)-1]
	fmt.Fprintf(out, "%s %s %s %s %s %s\x00", commit, bytes.TrimLeft(modes[0], ":"), ids[0], modes[sides-1], ids[len(ids)-1], name)
}

func throughNUL(data []byte, atEOF bool) (advance int, token []byte, err error) {
	advance = bytes.IndexByte(data, 0) + 1
	if advance == 0 && atEOF {
		advance = len(data)
	}
	if advance == 0 {
		return 0, nil, nil
	}
	return advance, data[:advance], nil
}
