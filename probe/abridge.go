package probe

import (
	"bufio"
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strconv"
)

// texts holds the blobs of a merge question. Most of a large file is the same in all its
// versions, and git would compare all of it for each merge. So each version is cut into
// pieces, at places that its own lines decide, and equal pieces are kept once. In a merge,
// a piece that every side has can stand as one line: that changes no side's edits.
type texts struct {
	// blobs are lists of pieces, by their numbers. left has the answer for each blob that has none.
	blobs   [][]int
	left    map[int]string
	pieces  []piece
	numbers map[string]int
}

// A piece is some whole lines.
type piece struct {
	text string
	// sums has a checksum for each line.
	sums []uint32
	// next is the number of the piece that last came after this one, or -1.
	next int
}

const (
	// linesInPiece is the average length of a piece.
	linesInPiece = 32
	// shortText is the size up to which a file is one piece, so that git merges it as it is.
	shortText = 4 << 10
)

func newTexts() *texts { return &texts{left: map[int]string{}, numbers: map[string]int{}} }

// read takes the output of cat-file --batch.
func (x *texts) read(in *bufio.Reader, count int) error {
	var text []byte
	x.blobs = make([][]int, count)
	for i := range count {
		header, err := in.ReadString('\n')
		if err != nil {
			return fmt.Errorf("cat-file stopped early: %w", err)
		}
		switch size, here := objectSize(header); {
		case !here:
			x.left[i] = missingBlob
		case size > largestMerge:
			x.left[i] = conflict
			_, err = in.Discard(size + 1)
		default:
			text = slices.Grow(text[:0], size+1)[:size+1]
			_, err = io.ReadFull(in, text)
			x.add(i, text[:size])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (x *texts) add(blob int, text []byte) {
	const sniffed = 8000 // as git does
	if bytes.IndexByte(text[:min(len(text), sniffed)], 0) >= 0 {
		x.left[blob] = conflict
		return
	}
	if len(text) > 0 && len(text) <= shortText {
		x.blobs[blob] = []int{x.number(text)}
		return
	}
	for previous := -1; len(text) > 0; {
		previous = x.firstPiece(text, previous)
		x.blobs[blob] = append(x.blobs[blob], previous)
		text = text[len(x.pieces[previous].text):]
	}
}

// firstPiece returns the number of the piece with which a text starts. That is nearly always
// the one that followed the previous piece in another version, which spares a look at each line.
func (x *texts) firstPiece(text []byte, previous int) int {
	if previous >= 0 && x.pieces[previous].next >= 0 {
		guess := x.pieces[previous].next
		if known := x.pieces[guess].text; len(known) <= len(text) && string(text[:len(known)]) == known {
			return guess
		}
	}
	end := 0
	for line := range bytes.Lines(text) {
		end += len(line)
		if len(line) > 8 && crc32.Checksum(line, castagnoli)%linesInPiece == 0 {
			break
		}
	}
	n := x.number(text[:end])
	// Only the end of its file may have ended a last piece, so it is no guess for another file.
	if previous >= 0 && end < len(text) {
		x.pieces[previous].next = n
	}
	return n
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func (x *texts) number(text []byte) int {
	if n, known := x.numbers[string(text)]; known {
		return n
	}
	p := piece{text: string(text), next: -1}
	for line := range bytes.Lines(text) {
		p.sums = append(p.sums, crc32.Checksum(bytes.TrimSuffix(line, []byte("\n")), castagnoli))
	}
	x.numbers[p.text] = len(x.pieces)
	x.pieces = append(x.pieces, p)
	return len(x.pieces) - 1
}

// abridge returns the text of each blob, with one line in place of each piece that they all have.
func (x *texts) abridge(blobs [4]int) (abridged [4][]byte) {
	holders := map[int]int{}
	for side, blob := range blobs {
		for _, n := range x.blobs[blob] {
			holders[n] |= 1 << side
		}
	}
	for side, blob := range blobs {
		for _, n := range x.blobs[blob] {
			if holders[n] == 1<<len(blobs)-1 {
				abridged[side] = append(strconv.AppendInt(append(abridged[side], "\x7f\x01piece "...), int64(n), 10), '\n')
			} else {
				abridged[side] = append(abridged[side], x.pieces[n].text...)
			}
		}
	}
	return abridged
}

// answerAtOnce returns the answer for a merge that git need not make, or "".
func (x *texts) answerAtOnce(m *fileMerge) string {
	for _, blob := range m.blobs {
		if x.left[blob] != "" {
			return x.left[blob]
		}
	}
	if !m.exact && x.lacksAddedLine(m.blobs[0], m.blobs[2], m.blobs[3]) {
		return notExpected
	}
	return ""
}

// lacksAddedLine reports whether theirs has a line that is in neither the base nor the expected result.
// A clean merge keeps every such line. Only the first few are tried, and by their checksums: of two lines
// that share one, each stands for the other, which leaves the answer to git.
func (x *texts) lacksAddedLine(base, theirs, expected int) bool {
	const mostTries = 200
	has := func(blob int, sum uint32) bool {
		return slices.ContainsFunc(x.blobs[blob], func(n int) bool { return slices.Contains(x.pieces[n].sums, sum) })
	}
	replaced := map[uint32]bool{}
	for _, n := range x.blobs[base] {
		if !slices.Contains(x.blobs[theirs], n) {
			for _, sum := range x.pieces[n].sums {
				replaced[sum] = true
			}
		}
	}
	tries := 0
	for _, n := range x.blobs[theirs] {
		if slices.Contains(x.blobs[base], n) || slices.Contains(x.blobs[expected], n) {
			continue
		}
		for _, sum := range x.pieces[n].sums {
			if replaced[sum] {
				continue
			}
			if !has(expected, sum) && !has(base, sum) {
				return true
			}
			tries++
			if tries == mostTries {
				return false
			}
		}
	}
	return false
}
