package git

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// A BatchObject is one object in the output of git cat-file --batch.
type BatchObject struct {
	// Header is the line before the content. In each format that the gate asks for, the size is
	// its only word or its second: "12", "blob 12". For a missing object it is "NAME missing".
	Header string
	// Size is -1 for a missing object.
	Size int64
	// Content can be read only during the visit. It ends early if git died.
	Content io.Reader
}

// Missing reports whether git found no object for the name.
func (o BatchObject) Missing() bool { return o.Size < 0 }

// Start returns the first bytes of the content, or all of it if it is shorter. It reuses the buffer.
func (o BatchObject) Start(buffer []byte, most int64) ([]byte, error) {
	size := min(o.Size, most)
	buffer = slices.Grow(buffer[:0], int(size))[:size]
	_, err := io.ReadFull(o.Content, buffer)
	return buffer, err
}

// EachObject visits each object in the output of git cat-file --batch, and skips what the visit leaves unread.
// A git that died between two objects is no error here, so count the visits.
func EachObject(in *bufio.Reader, visit func(BatchObject) error) error {
	for {
		line, err := in.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		header := strings.TrimSuffix(line, "\n")
		size := sizeIn(header)
		content := &io.LimitedReader{R: in, N: size}
		if err := visit(BatchObject{Header: header, Size: size, Content: content}); err != nil {
			return err
		}
		if size < 0 {
			continue
		}
		if _, err := io.CopyN(io.Discard, in, content.N+1); err != nil { // a newline follows the content
			return fmt.Errorf("git cat-file stopped inside an object: %w", err)
		}
	}
}

func sizeIn(header string) int64 {
	words := strings.SplitN(header, " ", 3)
	size, err := strconv.ParseUint(words[min(1, len(words)-1)], 10, 63)
	if err != nil || strings.HasSuffix(header, " missing") { // the name may have spaces and numbers in it
		return -1
	}
	return int64(size)
}
