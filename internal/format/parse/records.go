package parse

import (
	"errors"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
)

// recordTexts returns the text of each of the n records of a listing. A path that could not be read is an error.
func recordTexts(n int, s string) ([]string, error) {
	records, err := Exactly(n)(s)
	if err != nil {
		return nil, err
	}
	texts := make([]string, n)
	for i, r := range records {
		if r.Kind == listing.Denied {
			return nil, errors.New(r.Cause)
		}
		texts[i] = r.Text
	}
	return texts, nil
}

// Nanoseconds reads a time since the epoch.
func Nanoseconds(s string) (int64, error) {
	texts, err := recordTexts(1, s)
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(texts[0], 10, 64)
}

// A LastWrite says when and how a ref last moved.
type LastWrite struct {
	// Time is in nanoseconds since the epoch, or zero if nothing records it.
	Time int64
	// Message is that of the newest reflog entry.
	Message string
}

// LastWrites returns a parser for the answer to a last-writes question about n refs.
func LastWrites(n int) func(string) ([]LastWrite, error) {
	return func(s string) ([]LastWrite, error) {
		texts, err := recordTexts(n, s)
		writes := make([]LastWrite, len(texts))
		for i, text := range texts {
			stamp, message, _ := strings.Cut(text, " ")
			time, err := strconv.ParseInt(stamp, 10, 64)
			if err != nil {
				return nil, malformed(text)
			}
			writes[i] = LastWrite{time, message}
		}
		return writes, err
	}
}

// A Fingerprint sums up one worktree's git directory. Two fingerprints show whether it changed in between.
type Fingerprint struct {
	// Marks are the names of the files that show a lock or a paused operation.
	Marks []string
	// Index changes whenever the index is written or locked, even to refresh stat data.
	Index string
	// Refs changes with HEAD, its reflog and the worktree's own refs.
	Refs string
}

// Fingerprints returns a parser for the fingerprints of n git directories. A directory that could not be
// read is an error.
func Fingerprints(n int) func(string) ([]Fingerprint, error) {
	return func(s string) ([]Fingerprint, error) {
		texts, err := recordTexts(n, s)
		prints := make([]Fingerprint, len(texts))
		for i, text := range texts {
			f := strings.Fields(text)
			if len(f) < 2 {
				return nil, malformed(text)
			}
			prints[i] = Fingerprint{Index: f[0], Refs: f[1], Marks: f[2:]}
		}
		return prints, err
	}
}

// A Tagger is who made an annotated tag, and when. A tag may have none.
type Tagger struct {
	Time  int64
	Email string
}

// Taggers reads the answer to a taggers question.
func Taggers(s string) ([]Tagger, error) {
	return each(s, "\n", func(line string) (Tagger, bool) {
		stamp, email, _ := strings.Cut(line, " ")
		time, err := strconv.ParseInt(stamp, 10, 64)
		return Tagger{time, email}, err == nil
	})
}
