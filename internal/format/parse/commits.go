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

// Commits reads a range with its times and boundary. Git prints the boundary
// last, so a parent that is not listed shows that the answer is cut off.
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

// A Description is what a person would know a commit by.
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

// A Content is what a path holds in a commit. For a deleted path it is zero.
type Content struct{ Mode, ID string }

// A Write is one path that a commit changed. Before is its first parent's.
type Write struct {
	Path          string
	Before, After Content
}

// A Diff is what one commit wrote.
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
		// One colon for each parent; then the modes, the ids and the status.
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

// A Landing is one commit's write to one path.
type Landing struct {
	Content
	Commit, Path string
}

// Landings reads the answer to a landings question. It needs the end record, since
// a write that is missed can be the one which shows that a branch undid something.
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
