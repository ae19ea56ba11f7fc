// Package scan searches content for secrets before it is pushed. No reading imports it.
//
// [Content] finds secrets of known formats, and random strings. The caller then drops those that do not count:
//
//	found, err := scan.Content("src/mail.py", file)
//	found = found.Without(inHead)     // what the earlier version had is not new
//	found = found.KnownFormats()      // only for content that was committed
//	ids := found.PossibleObjectIDs()  // ask git about these, and delete(found, id) for each that it has
//	what := found.First()             // "a GitHub token", or "" if nothing is left
package scan

import (
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/converge-gate/converge-gate/internal/secret"
)

const (
	piece = 1 << 20
	// overlap is read twice, so that a secret across two pieces is whole in one.
	overlap = 16 << 10
)

var buffers = sync.Pool{New: func() any { return new([piece]byte) }}

// Prepare starts to load the rules in the background, and returns at once.
// [Content] works without it, but then its first call waits for them.
func Prepare() {
	go secret.Tokens("")
}

// Content reads content of any size to its end, a piece at a time. It is safe for concurrent use.
// The name is the file's slash-separated path in its repository, or "" for other text, such as a commit's message.
func Content(name string, content io.Reader) (Secrets, error) {
	buffer := buffers.Get().(*[piece]byte)
	defer buffers.Put(buffer)
	found := Secrets{}
	for kept := 0; ; kept = copy(buffer[:], buffer[piece-overlap:]) {
		n, err := io.ReadFull(content, buffer[kept:])
		text := string(buffer[:kept+n])
		for _, token := range secret.Tokens(text) {
			found[strings.Clone(text[token.Start:token.End])] = Secret{What: token.What}
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return found, nil
		}
		if err != nil {
			return nil, err
		}
	}
}
