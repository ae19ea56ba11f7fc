package merges

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/probe"
)

// carries reduces a stream of blobs to one line of "y", "n" and "?" for each blob that
// has pairs after it, so that no content is recorded. Merging here, rather than
// with merge-tree, runs no merge driver and writes no object.
func carries(_ probe.Question, in *bufio.Reader) (string, error) {
	var out strings.Builder
	var buffer []byte
	s := sides{changes: map[[2]string]*change{}}
	err := git.EachObject(in, func(o git.BatchObject) error {
		fields := strings.Fields(o.Header)
		if len(fields) < 2 {
			return errors.New("cat-file printed no object header")
		}
		if o.Missing() {
			return fmt.Errorf("an object that the comparison needs is not here: %.64s", fields[0])
		}
		text, err := readText(o, &buffer)
		if err != nil {
			return err
		}
		pairs := fields[2:]
		if len(pairs) == 0 {
			s.add(text)
			return nil
		}
		for ; len(pairs) >= 2; pairs = pairs[2:] {
			switch c := s.change(pairs[0], pairs[1]); {
			case c == nil || text == nil:
				out.WriteByte('?') // binary, or too large
			case c.isIn(*text):
				out.WriteByte('y')
			default:
				out.WriteByte('n')
			}
		}
		return out.WriteByte('\n')
	})
	if err != nil {
		return "", err
	}
	return out.String(), nil
}

// sides are the blobs that pairs refer to, by their position.
type sides struct {
	texts   []*string
	size    int
	changes map[[2]string]*change
}

func (s *sides) add(text *string) {
	const mostKept = 128 << 20
	if text != nil {
		s.size += len(*text)
		if s.size > mostKept {
			text = nil
		}
	}
	s.texts = append(s.texts, text)
}

func (s *sides) at(position string) *string {
	if i, err := strconv.Atoi(position); err == nil && i >= 0 && i < len(s.texts) {
		return s.texts[i]
	}
	return nil
}

// change returns nil if either side could not be kept.
func (s *sides) change(from, to string) *change {
	key := [2]string{from, to}
	if s.changes[key] == nil && s.at(from) != nil && s.at(to) != nil {
		s.changes[key] = newChange(*s.at(from), *s.at(to))
	}
	return s.changes[key]
}

// A change is some edits and the text that they start from.
type change struct {
	from  string
	edits []udiff.Edit
}

func newChange(from, to string) *change { return &change{from, udiff.Lines(from, to)} }

// isIn reports whether a three-way merge of the change into later would change
// nothing: each of its edits is, exactly and in the same place, one of the edits
// that lead from the same base to later.
func (c *change) isIn(later string) bool {
	for _, edit := range c.edits {
		if !strings.Contains(later, edit.New) {
			return false
		}
	}
	made := map[udiff.Edit]bool{}
	for _, edit := range udiff.Lines(c.from, later) {
		made[edit] = true
	}
	return !slices.ContainsFunc(c.edits, func(edit udiff.Edit) bool { return !made[edit] })
}
