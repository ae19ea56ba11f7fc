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
		names = slices.Sorted(maps.Keys(parents))
		if parents["."] {
			names = nil
		}
	}
	return afterDashes(names)
}

// landings gives "commit mode id path" for each write.
var landings = eachWrite(func(out *strings.Builder, commit []byte, f [][]byte, name []byte) {
	fmt.Fprintf(out, "%s %s %s %s\x00", commit, f[len(f)/2-1], f[len(f)-2], name)
})

// changes gives "commit time mode id mode id path" for each write, from its first parent's version to its own.
var changes = eachWrite(func(out *strings.Builder, commit []byte, f [][]byte, name []byte) {
	fmt.Fprintf(out, "%s %s %s %s %s %s\x00", commit, bytes.TrimLeft(f[0], ":"), f[len(f)/2], f[len(f)/2-1], f[len(f)-2], name)
})

// eachWrite reduces a raw log to a record for each write to a path in Args, and then an end
// record. The rest of a long history would swamp the transcript. The fields of a write are
// one mode for each parent and the commit's, then their ids, and then a status.
func eachWrite(record func(out *strings.Builder, commit []byte, fields [][]byte, name []byte)) reducer {
	return func(q Question, in *bufio.Reader) (string, error) {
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
				if wanted[string(field)] && bytes.Count(change, []byte(" ")) >= 4 {
					record(&out, commit, bytes.Fields(change), field)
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
