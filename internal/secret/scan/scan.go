// Package scan searches content for secrets before it is pushed. No reading imports it.
package scan

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/secret"
)

// Secrets maps the text of each secret to what it is, such as "a GitHub token". Only the second is ever shown.
type Secrets map[string]string

// A Scanner finds secrets in content of any size, a piece at a time. Its zero value is ready to use.
type Scanner struct{ buffer []byte }

const (
	piece = 1 << 20
	// overlap is read twice, so that a secret across two pieces is whole in one.
	overlap = 16 << 10
)

// Scan reads the content to its end.
func (s *Scanner) Scan(content io.Reader) (Secrets, error) {
	if s.buffer == nil {
		s.buffer = make([]byte, piece)
	}
	found := Secrets{}
	for kept := 0; ; kept = copy(s.buffer, s.buffer[piece-overlap:]) {
		n, err := io.ReadFull(content, s.buffer[kept:])
		text := string(s.buffer[:kept+n])
		for _, token := range secret.Tokens(text) {
			found[strings.Clone(text[token.Start:token.End])] = token.What
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return found, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// FirstNew says what the first secret is that an earlier version of the content lacks, or returns "".
// A secret that was there before is either published already, or is found in the commit that added it.
func (found Secrets) FirstNew(earlier Secrets) string {
	for _, text := range slices.Sorted(maps.Keys(found)) {
		if earlier[text] == "" {
			return found[text]
		}
	}
	return ""
}
