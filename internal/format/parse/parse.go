// Package parse turns the raw answers of probes into typed values.
//
// A parser that fails may still return the values that came before the error. An answer that
// stops in the middle of a record is always an error.
package parse

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/lazy"
)

var errCutOff = errors.New("the answer is cut off")

func malformed(record string) error {
	return fmt.Errorf("unexpected output %q", record[:min(len(record), 80)])
}

// split returns the records that end in sep.
func split(s, sep string) ([]string, error) {
	records := strings.Split(s, sep)
	last := len(records) - 1
	if records[last] != "" {
		return records[:last], errCutOff
	}
	return records[:last], nil
}

// each parses the records that end in sep, one by one.
func each[T any](s, sep string, parse func(string) (T, bool)) ([]T, error) {
	records, err := split(s, sep)
	values := make([]T, 0, len(records))
	for _, record := range records {
		value, ok := parse(record)
		if !ok {
			return values, malformed(record)
		}
		values = append(values, value)
	}
	return values, err
}

// Counted makes a parser fail unless it finds exactly n values.
func Counted[T any](n int, parse func(string) ([]T, error)) func(string) ([]T, error) {
	return func(s string) ([]T, error) {
		values, err := parse(s)
		if err == nil && len(values) != n {
			err = fmt.Errorf("the answer has %d records where %d were asked for", len(values), n)
		}
		return values, err
	}
}

// IsID reports whether s is a full object id.
func IsID(s string) bool {
	for _, c := range []byte(s) {
		if (c < '0' || c > '9') && (c < 'a' || c > 'f') {
			return false
		}
	}
	return len(s) == 40 || len(s) == 64
}

// Lines returns the lines of an answer.
func Lines(s string) ([]string, error) { return split(s, "\n") }

// Names returns the NUL-ended names of an answer.
func Names(s string) ([]string, error) { return split(s, "\x00") }

// Number reads an answer that is one number.
func Number(s string) (int, error) {
	digits, whole := strings.CutSuffix(s, "\n")
	n, err := strconv.Atoi(digits)
	if err != nil || !whole {
		return 0, malformed(s)
	}
	return n, nil
}

// A GitVersion is the version that git reports. For "git version 2.39.5", Text is "2.39.5".
type GitVersion struct {
	Text         string
	Major, Minor int
}

var versionLine = lazy.Regexp(`^git version ((\d{1,4})\.(\d{1,4})[ -~]*)\r?\n$`)

// Version reads the answer of git version.
func Version(s string) (GitVersion, error) {
	m := versionLine().FindStringSubmatch(s)
	if m == nil {
		return GitVersion{}, malformed(s)
	}
	major, _ := strconv.Atoi(m[2])
	minor, _ := strconv.Atoi(m[3])
	return GitVersion{m[1], major, minor}, nil
}

// AtLeast reports whether this git is the given release or a later one.
func (v GitVersion) AtLeast(major, minor int) bool {
	return v.Major > major || v.Major == major && v.Minor >= minor
}
