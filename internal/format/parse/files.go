package parse

import (
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
)

// Exactly returns a parser for a listing that must have n records.
func Exactly(n int) func(string) ([]listing.Record, error) { return Counted(n, listing.Parse) }

// One parses a listing of one record.
func One(s string) (listing.Record, error) {
	records, err := Exactly(1)(s)
	if err != nil {
		return listing.Record{}, err
	}
	return records[0], nil
}

// An Entry is one name in a directory.
type Entry struct {
	Kind listing.Kind
	// Time is when it last changed, in Unix seconds.
	Time int64
}

// Entries returns a directory's entries by name. It is empty if there is no such
// directory, and otherwise has the directory itself as ".".
func Entries(s string) (map[string]Entry, error) {
	records, err := listing.Parse(s)
	entries := make(map[string]Entry, len(records))
	for _, r := range records {
		stamp, name, _ := strings.Cut(r.Text, " ")
		seconds, err := strconv.ParseInt(stamp, 10, 64)
		if err != nil || name == "" {
			return entries, malformed(r.Text)
		}
		entries[name] = Entry{r.Kind, seconds}
	}
	return entries, err
}

// A Gitfile is the content of a .git that is a file.
type Gitfile struct {
	// Target is the path after "gitdir: ". It is empty if the file does not start that way.
	Target string
	// Worktree is the name of the registration, such as "login" for the target
	// /src/app/.git/worktrees/login. It is empty if Target does not have that form.
	Worktree string
}

// ReadGitfile reads a .git file. It sets Worktree only if the target ends in worktrees/NAME and has no
// empty, "." or ".." component, apart from the leading "../" that git writes in a relative path. Otherwise
// a target such as worktrees/a/../b could appear to name one worktree and lead to another.
func ReadGitfile(text string) Gitfile {
	target, ok := strings.CutPrefix(strings.TrimRight(text, "\r\n"), "gitdir: ")
	if !ok {
		return Gitfile{}
	}
	g := Gitfile{Target: target}
	rest := paths.Unrooted(target)
	for !paths.IsAbs(target) && strings.HasPrefix(rest, "../") {
		rest = rest[len("../"):]
	}
	parts := strings.Split(rest, "/")
	for _, part := range parts {
		if part == "" || part == "." || part == ".." {
			return g
		}
	}
	if n := len(parts); n >= 2 && parts[n-2] == "worktrees" {
		g.Worktree = parts[n-1]
	}
	return g
}

// Sizes is the answer to a measure question.
type Sizes struct {
	// Newest is each directory's latest change, in Unix seconds.
	Newest []int64
	// Denied says why a directory could not be read in full. Its keys are indexes of the directories asked about.
	Denied map[int]string
	Shares []Share
}

// A Share is the total size of the files that lie in every directory of Dirs and in no other that was
// measured. Dirs are indexes of the directories asked about.
type Share struct {
	Bytes int64
	Dirs  []int
}

// Measure returns a parser for the sizes of n directories.
func Measure(n int) func(string) (Sizes, error) {
	return func(s string) (Sizes, error) {
		records, err := listing.Parse(s)
		if err != nil || len(records) < n {
			return Sizes{}, errCutOff
		}
		sizes := Sizes{Denied: map[int]string{}}
		for i, r := range records {
			fields := strings.Split(r.Text, " ")
			number, err := strconv.ParseInt(fields[0], 10, 64)
			if err != nil {
				return Sizes{}, malformed(r.Text)
			}
			if r.Kind == listing.Denied {
				sizes.Denied[i] = r.Cause
			}
			if i < n {
				sizes.Newest = append(sizes.Newest, number)
				continue
			}
			share := Share{Bytes: number}
			for _, field := range fields[1:] {
				dir, err := strconv.Atoi(field)
				if err != nil || dir < 0 || dir >= n {
					return Sizes{}, malformed(r.Text)
				}
				share.Dirs = append(share.Dirs, dir)
			}
			sizes.Shares = append(sizes.Shares, share)
		}
		return sizes, nil
	}
}

// NonEmpty parses a listing of at least one record.
func NonEmpty(s string) ([]listing.Record, error) {
	records, err := listing.Parse(s)
	if err == nil && len(records) == 0 {
		err = errCutOff
	}
	return records, err
}
