package parse

import (
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
)

// Parents reads the answer to a parents question.
func Parents(s string) ([]Commit, error) {
	return each(s, "\n", func(line string) (Commit, bool) {
		stamp, rest, _ := strings.Cut(line, " ")
		c, ok := readCommit(rest)
		c.Time, _ = strconv.ParseInt(stamp, 10, 64) // the time is used only for sorting
		return c, ok
	})
}

// Versions reads the answer to a versions question. An absent path has the zero Content.
func Versions(s string) ([]Content, error) {
	records, err := listing.Parse(s)
	versions := make([]Content, len(records))
	for i, r := range records {
		mode, id, _ := strings.Cut(r.Text, " ")
		if r.Kind != listing.Absent && !IsID(id) {
			return nil, malformed(r.Text)
		}
		versions[i] = Content{mode, id}
	}
	return versions, err
}

// A Stat describes what is at a path. Mode and Size are set only for a regular file.
type Stat struct {
	Kind listing.Kind
	Mode string
	Size int64
}

// Stats reads the answer to a stats question.
func Stats(s string) ([]Stat, error) {
	records, err := listing.Parse(s)
	stats := make([]Stat, len(records))
	for i, r := range records {
		stats[i].Kind = r.Kind
		if r.Kind != listing.File {
			continue
		}
		mode, digits, _ := strings.Cut(r.Text, " ")
		size, err := strconv.ParseInt(digits, 10, 64)
		if err != nil {
			return nil, malformed(r.Text)
		}
		stats[i].Mode, stats[i].Size = mode, size
	}
	return stats, err
}
