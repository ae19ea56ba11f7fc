package probe

import (
	"bufio"
	"errors"
	"io"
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
// write to a path in Args. The rest of a long history would swamp the transcript.
func landings(q Question, in *bufio.Reader) (string, error) {
	wanted := map[string]bool{}
	for _, name := range q.Args.Items() {
		wanted[name] = true
	}
	var out strings.Builder
	var commit, change string
	for out.Len() <= MaxAnswer {
		field, err := in.ReadString(0)
		if errors.Is(err, io.EOF) {
			return out.String() + field, nil // what was cut short stays so
		} else if err != nil {
			return "", err
		}
		field = field[:len(field)-1]
		switch text := strings.TrimLeft(field, "\n"); {
		case change != "":
			// One mode and one id for each parent and then the commit's, and a status.
			if f := strings.Fields(change); wanted[field] && len(f) >= 5 {
				out.WriteString(commit + " " + f[len(f)/2-1] + " " + f[len(f)-2] + " " + field + "\x00")
			}
			change = ""
		case strings.HasPrefix(text, ":"):
			change = text
		case text != "":
			commit = text
		}
	}
	return "", errTooLarge
}
