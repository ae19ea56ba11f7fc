package probe

import (
	"bufio"
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// pathspec narrows git's diffs to a few prefixes of the paths, or to none. Git
// tries every pathspec on every tree entry, so many cost more than they save.
func pathspec(names []string) ([]string, error) {
	const most = 8
	for len(names) > most {
		parents := map[string]bool{}
		for _, name := range names {
			parents[path.Dir(name)] = true
		}
		if names = slices.Sorted(maps.Keys(parents)); parents["."] {
			names = nil
		}
	}
	return afterDashes(names)
}

// landings reduces a raw log to "commit mode id path", ended by a NUL, for each
// write to a path in Args, and then an end record. The rest of a long history would
// swamp the transcript.
func landings(q Question, in *bufio.Reader) (string, error) {
	wanted := map[string]bool{}
	for _, name := range q.Args.Items() {
		wanted[name] = true
	}
	var out strings.Builder
	var commit, change []byte
	fields := bufio.NewScanner(in)
	fields.Buffer(make([]byte, 32<<10), MaxAnswer)
	fields.Split(throughNUL)
	for fields.Scan() {
		field, whole := bytes.CutSuffix(fields.Bytes(), []byte{0})
		switch text := bytes.TrimLeft(field, "\n"); {
		case !whole:
			return out.String() + string(field), nil // what was cut short stays so
		case len(change) > 0:
			if wanted[string(field)] {
				// One mode and one id for each parent and then the commit's, and a status.
				if f := bytes.Fields(change); len(f) >= 5 {
					fmt.Fprintf(&out, "%s %s %s %s\x00", commit, f[len(f)/2-1], f[len(f)-2], field)
				}
			}
			change = change[:0]
		case bytes.HasPrefix(text, []byte(":")):
			change = append(change, text...)
		case len(text) > 0:
			commit = append(commit[:0], text...)
		}
		if out.Len() > MaxAnswer {
			return "", errTooLarge
		}
	}
	return out.String() + ".\x00", fields.Err()
}

func throughNUL(data []byte, atEOF bool) (advance int, token []byte, err error) {
	if advance = bytes.IndexByte(data, 0) + 1; advance == 0 && atEOF {
		advance = len(data)
	}
	if advance == 0 {
		return 0, nil, nil
	}
	return advance, data[:advance], nil
}
