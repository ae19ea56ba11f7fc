// Package listing writes and reads the format of the answers to file system probes.
//
// A listing is a sequence of records. Each is one letter, a space, some text and a NUL, such as
// "f README.md\x00" for a file. The last record is ".\x00", which shows that nothing was cut off.
package listing

import (
	"errors"
	"strings"
)

// A Kind is the letter that starts a record.
type Kind byte

// What can be at a path.
const (
	File Kind = 'f'
	Dir  Kind = 'd'
	// Link is a symlink or a junction.
	Link Kind = 'l'
	// Pipe is a FIFO, and Special is a socket or a device. Neither stores any data.
	Pipe    Kind = 'p'
	Special Kind = 's'
	Absent  Kind = '-'
	// Repo is a directory that has a .git. Cache is a directory that has a valid CACHEDIR.TAG.
	Repo  Kind = 'g'
	Cache Kind = 'c'
	// Opened is a directory whose entries are the next records. Junction is a link that git took for a directory.
	Opened   Kind = 'o'
	Junction Kind = 'j'
	// Denied is a path that could not be read. A [Value] with the cause follows it.
	Denied Kind = '!'
	// Value is any other fact.
	Value Kind = '='
)

// A Record is one fact.
type Record struct {
	Kind Kind
	Text string
	// Cause says why the path could not be read. It is set only for [Denied].
	Cause string
}

// A Writer builds a listing.
type Writer struct{ b strings.Builder }

// Add appends a record.
func (w *Writer) Add(kind Kind, text string) {
	w.b.WriteByte(byte(kind))
	w.b.WriteByte(' ')
	w.b.WriteString(strings.ReplaceAll(text, "\x00", "\ufffd"))
	w.b.WriteByte(0)
}

// Deny appends a path that could not be read.
func (w *Writer) Deny(path string, cause error) {
	w.Add(Denied, path)
	w.Add(Value, cause.Error())
}

// Len returns the size so far.
func (w *Writer) Len() int { return w.b.Len() }

// End closes the listing and returns it.
func (w *Writer) End() string {
	w.b.WriteString(".\x00")
	return w.b.String()
}

// Parse returns the records of a whole listing.
func Parse(s string) ([]Record, error) {
	records := make([]Record, 0, strings.Count(s, "\x00"))
	denied := false
	for s != ".\x00" {
		line, rest, ok := strings.Cut(s, "\x00")
		if !ok || len(line) < 2 || line[1] != ' ' {
			return nil, errors.New("the listing is cut off or malformed")
		}
		if denied {
			records[len(records)-1].Cause = line[2:]
		} else {
			records = append(records, Record{Kind: Kind(line[0]), Text: line[2:]})
		}
		denied, s = !denied && Kind(line[0]) == Denied, rest
	}
	return records, nil
}
