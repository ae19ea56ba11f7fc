package transcripts

import (
	"bytes"
	"fmt"
)

// These bound the memory and time that reading a hostile file takes.
const (
	maxLine = 64 << 20
	// maxUnpacked is for the decoded records, with each blob counted once.
	maxUnpacked = 512 << 20
	// maxServed counts a blob each time it is used, since a replay parses it each time.
	maxServed = 4 << 30
)

// A budget adds up what reading a transcript costs. The writer keeps one too,
// so that it never reports success for a file that the reader would refuse.
type budget struct{ unpacked, served int64 }

// line charges for a record before it is decoded. Two bytes of JSON can stand for
// a whole element of a list, so each comma counts as the largest one it could add.
func (b *budget) line(recordType string, line []byte) error {
	element := int64(192)
	if recordType == probeType {
		element = 16
	}
	b.unpacked += int64(len(line)) + element*int64(bytes.Count(line, []byte{','}))
	return b.check()
}

// blob charges for one use of a blob.
func (b *budget) blob(size int, first bool) error {
	if b.served += int64(size); first {
		b.unpacked += int64(size)
	}
	return b.check()
}

func (b *budget) check() error {
	switch {
	case b.unpacked > maxUnpacked:
		return fmt.Errorf("the transcript unpacks to more than the limit of %d MiB", maxUnpacked>>20)
	case b.served > maxServed:
		return fmt.Errorf("the transcript's answers add up to more than the limit of %d GiB", maxServed>>30)
	}
	return nil
}
