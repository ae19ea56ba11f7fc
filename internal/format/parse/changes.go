package parse

import (
	"fmt"
	"strconv"
	"strings"
)

// A CommitWrite is a change to one path, with the commit that made it.
type CommitWrite struct {
	Write
	Commit string
	Time   int64
}

// Changes reads the answer to a changes question. An answer without its end record is an error, because a
// missing change could be the one which shows that a branch reverted something.
func Changes(s string) ([]CommitWrite, error) {
	records, ended := strings.CutSuffix(s, ".\x00")
	if !ended {
		return nil, errCutOff
	}
	return each(records, "\x00", func(record string) (CommitWrite, bool) {
		f := strings.SplitN(record, " ", 7)
		if len(f) != 7 {
			return CommitWrite{}, false
		}
		seconds, _ := strconv.ParseInt(f[1], 10, 64) // git leaves out a date it cannot read
		return CommitWrite{Write{f[6], content(f[2], f[3]), content(f[4], f[5])}, f[0], seconds}, IsID(f[0]) && IsID(f[3]) && IsID(f[5])
	})
}

// Renames reads the answer to a renames question. For each commit, it returns a map from old paths to new ones.
func Renames(s string) ([]map[string]string, error) {
	fields, err := Names(s)
	var all []map[string]string
	for len(fields) > 0 {
		switch {
		case IsID(fields[0]):
			all = append(all, map[string]string{})
			fields = fields[1:]
		case len(all) > 0 && len(fields) >= 3 && strings.HasPrefix(fields[0], "R"):
			all[len(all)-1][fields[1]] = fields[2]
			fields = fields[3:]
		default:
			return all, malformed(fields[0])
		}
	}
	return all, err
}

// Horizon returns the time of the commit that lies 1,000 back, or zero if the walk ended sooner.
func Horizon(s string) (int64, error) {
	if s == "0 " { // even the first commit is too old
		return 0, nil
	}
	var count int
	var seconds uint64
	var id string
	if _, err := fmt.Sscanf(s, "%d %d %s\n", &count, &seconds, &id); err != nil || !IsID(id) {
		return 0, malformed(s)
	}
	if count <= 1000 {
		return 0, nil
	}
	return int64(min(seconds, 1<<62)), nil
}
