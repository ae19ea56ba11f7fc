package merges

import (
	"bufio"
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/git"
)

// texts holds the blobs of a merge question. Git would store, hash and compare all of each
// file for each merge, so it is given a short form that merges in the same way:
//
//   - A merge asks of two lines only whether they are equal. So each line stands as its number.
//   - Most of a large file is the same in all its versions. So each version is cut into pieces,
//     at places that its own lines decide, and a piece that every side has stands as one line.
type texts struct {
	// blobs has the numbers of each blob's pieces.
	blobs [][]int
	// unmergeable has the answer for each blob that is missing, binary or too large.
	unmergeable map[int]string
	pieces      []piece
	// pieceNumbers and lineNumbers have each distinct piece and line once.
	pieceNumbers map[string]int
	lineNumbers  map[string]lineNumber
	// present is scratch space for [texts.lacksAddedLine], with an entry for each distinct line.
	present []bool
}

// A lineNumber identifies the text of a line, with its ending.
type lineNumber uint32

// A piece is some whole lines.
type piece struct {
	text  string
	lines []lineNumber
	// next is the number of the piece that last came after this one, or -1.
	next int
}

const (
	// linesInPiece is the average length of a piece.
	linesInPiece = 32
	// shortText is the size up to which a file is one piece, so that git sees every line of it.
	shortText = 4 << 10
)

func newTexts() *texts {
	return &texts{unmergeable: map[int]string{}, pieceNumbers: map[string]int{}, lineNumbers: map[string]lineNumber{}}
}

// read takes the output of cat-file --batch.
func (x *texts) read(in *bufio.Reader, count int) error {
	var text []byte
	err := git.EachObject(in, func(o git.BatchObject) (err error) {
		blob := len(x.blobs)
		x.blobs = append(x.blobs, nil)
		switch {
		case o.Missing():
			x.unmergeable[blob] = missingBlob
		case o.Size > largestMerge:
			x.unmergeable[blob] = conflict
		default:
			text, err = o.Start(text, o.Size)
			x.add(blob, text)
		}
		return err
	})
	if err == nil && len(x.blobs) < count {
		return fmt.Errorf("cat-file stopped early: %w", io.EOF)
	}
	return err
}

func (x *texts) add(blob int, text []byte) {
	const sniffed = 8000 // as git does
	if bytes.IndexByte(text[:min(len(text), sniffed)], 0) >= 0 {
		x.unmergeable[blob] = conflict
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
	// A file's last piece may end only because the file does. In a longer version it would go on, so it is a bad guess.
	if previous >= 0 && end < len(text) {
		x.pieces[previous].next = n
	}
	return n
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func (x *texts) number(text []byte) int {
	if n, known := x.pieceNumbers[string(text)]; known {
		return n
	}
	p := piece{text: string(text), next: -1}
	p.lines = make([]lineNumber, 0, strings.Count(p.text, "\n")+1)
	for line := range strings.Lines(p.text) {
		n, known := x.lineNumbers[line]
		if !known {
			n = lineNumber(len(x.lineNumbers))
			x.lineNumbers[line] = n
		}
		p.lines = append(p.lines, n)
	}
	x.pieceNumbers[p.text] = len(x.pieces)
	x.pieces = append(x.pieces, p)
	return len(x.pieces) - 1
}

// abridge returns the short form of each blob of one merge.
func (x *texts) abridge(blobs [4]int) (abridged [4][]byte) {
	holders := map[int]int{}
	for side, blob := range blobs {
		for _, n := range x.blobs[blob] {
			holders[n] |= 1 << side
		}
	}
	for side, blob := range blobs {
		var text []byte
		for _, n := range x.blobs[blob] {
			if holders[n] == 1<<len(blobs)-1 {
				text = appendLine(append(text, "piece "...), n)
				continue
			}
			for _, line := range x.pieces[n].lines {
				text = appendLine(text, int(line))
			}
		}
		abridged[side] = text
	}
	return abridged
}

func appendLine(text []byte, number int) []byte {
	const shortest = 36 // the highest base that strconv has
	return append(strconv.AppendInt(text, int64(number), shortest), '\n')
}

// answerAtOnce returns the answer for a merge that git need not make, or "".
func (x *texts) answerAtOnce(m *fileMerge) string {
	for _, blob := range m.blobs {
		if x.unmergeable[blob] != "" {
			return x.unmergeable[blob]
		}
	}
	if !m.exact && x.lacksAddedLine(m.blobs[0], m.blobs[2], m.blobs[3]) {
		return notExpected
	}
	return ""
}

// lacksAddedLine reports whether theirs has a line that is in neither the base nor the expected result.
// A clean merge keeps every such line.
func (x *texts) lacksAddedLine(base, theirs, expected int) bool {
	x.present = slices.Grow(x.present[:0], len(x.lineNumbers))[:len(x.lineNumbers)]
	clear(x.present)
	for _, n := range slices.Concat(x.blobs[base], x.blobs[expected]) {
		for _, line := range x.pieces[n].lines {
			x.present[line] = true
		}
	}
	return slices.ContainsFunc(x.blobs[theirs], func(n int) bool {
		return slices.ContainsFunc(x.pieces[n].lines, func(line lineNumber) bool { return !x.present[line] })
	})
}
