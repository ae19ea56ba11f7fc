package parse

import (
	"slices"
	"strconv"
	"strings"
)

// A Commit is one line of rev-list.
type Commit struct {
	ID      string
	Parents []string
	Time    int64
	// Boundary marks a commit outside the range that is the parent of one inside it.
	Boundary bool
}

// Commits reads the output of rev-list with timestamps, parents and boundary commits. Git prints the
// boundary commits last, so if a commit in the range has a parent that is not listed, the output was cut
// off.
func Commits(s string) ([]Commit, error) {
	commits, err := each(s, "\n", func(line string) (Commit, bool) {
		stamp, rest, _ := strings.Cut(line, " ")
		rest, boundary := strings.CutPrefix(rest, "-")
		c, ok := readCommit(rest)
		seconds, err := strconv.ParseUint(stamp, 10, 64)
		c.Time, c.Boundary = int64(min(seconds, 1<<62)), boundary
		return c, ok && err == nil
	})
	listed := make(map[string]bool, len(commits))
	for _, c := range commits {
		listed[c.ID] = true
	}
	for _, c := range commits {
		if err == nil && !c.Boundary && slices.ContainsFunc(c.Parents, func(p string) bool { return !listed[p] }) {
			err = errCutOff
		}
	}
	return commits, err
}

// History reads a list of commits, each with its parents if they were asked for.
func History(s string) ([]Commit, error) { return each(s, "\n", readCommit) }

func readCommit(line string) (Commit, bool) {
	ids := strings.Split(line, " ")
	return Commit{ID: ids[0], Parents: ids[1:]}, !slices.ContainsFunc(ids, func(id string) bool { return !IsID(id) })
}

// A Description has the facts by which a person recognises a commit.
type Description struct {
	ID, Committer, Subject string
	Time                   int64
}

// Descriptions reads the answer to a describe question.
func Descriptions(s string) ([]Description, error) {
	return each(s, "\x00\n", func(record string) (Description, bool) {
		f := strings.SplitN(record, "\x00", 4)
		if len(f) != 4 {
			return Description{}, false
		}
		seconds, _ := strconv.ParseInt(f[1], 10, 64) // git leaves out a date it cannot read
		return Description{f[0], f[2], f[3], seconds}, IsID(f[0])
	})
}

// A Content is the mode and object id of a path in a commit. It is zero if the commit has no such path.
type Content struct{ Mode, ID string }

// A Write is one path that a commit changed. Before is the path's content in the commit's first parent.
type Write struct {
	Path          string
	Before, After Content
}

// A Diff lists the paths that one commit changed.
type Diff struct {
	Commit string
	Writes []Write
}

// Diffs reads the answer of diff-tree --stdin --raw -z -c --always.
func Diffs(s string) ([]Diff, error) {
	fields, err := Names(s)
	var diffs []Diff
	for len(fields) > 0 {
		record := fields[0]
		if IsID(record) {
			diffs, fields = append(diffs, Diff{Commit: record}), fields[1:]
			continue
		}
		// A record starts with one colon for each parent. The modes, the ids and the status follow, as in
		// ":100644 100644 OLD NEW M". The path is the next field.
		body := strings.TrimLeft(record, ":")
		parents := len(record) - len(body)
		f := strings.Split(body, " ")
		if parents == 0 || len(f) != 2*parents+3 || len(fields) < 2 || len(diffs) == 0 {
			return diffs, malformed(record)
		}
		last := &diffs[len(diffs)-1]
		last.Writes = append(last.Writes, Write{fields[1], content(f[0], f[parents+1]), content(f[parents], f[2*parents+1])})
		fields = fields[2:]
	}
	return diffs, err
}

// A Landing is the content that one commit gave to one path.
type Landing struct {
	Content
	Commit, Path string
}

// Landings reads the answer to a landings question. An answer without its end record is an error, because
// a missing change could be the one which shows that a branch reverted something.
func Landings(s string) ([]Landing, error) {
	records, ended := strings.CutSuffix(s, ".\x00")
	if !ended {
		return nil, errCutOff
	}
	return each(records, "\x00", func(record string) (Landing, bool) {
		f := strings.SplitN(record, " ", 4)
		if len(f) != 4 {
			return Landing{}, false
		}
		return Landing{content(f[1], f[2]), f[0], f[3]}, IsID(f[0]) && IsID(f[2])
	})
}

func content(mode, id string) Content {
	if mode == "000000" {
		return Content{}
	}
	return Content{mode, id}
}
