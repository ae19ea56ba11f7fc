// Package loose writes objects into a scratch repository without starting git.
//
// It is never used on a user's repository, whose config decides how objects are shared and synced.
package loose

import (
	"bufio"
	"compress/zlib"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/converge-gate/converge-gate/internal/git"
)

// ErrResized means that content was not as long as was said.
var ErrResized = errors.New("it kept changing while it was read")

// A Store is the objects of one scratch repository.
type Store struct {
	GitDir string
	SHA256 bool
}

var compressors = sync.Pool{New: func() any {
	z, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	return z
}}

// Write stores an object of some kind, such as "blob", and returns its id.
func (s Store) Write(kind string, size int64, content io.Reader) (string, error) {
	f, err := os.CreateTemp(s.GitDir, "object-")
	if err != nil {
		return "", err
	}
	defer os.Remove(f.Name())
	buffer, z := bufio.NewWriter(f), compressors.Get().(*zlib.Writer)
	defer compressors.Put(z)
	z.Reset(buffer)
	sum, header := git.NewHash(s.SHA256), headerOf(kind, size)
	n, err := io.Copy(io.MultiWriter(sum, z), io.MultiReader(strings.NewReader(header), io.LimitReader(content, size+1)))
	if err == nil && n != int64(len(header))+size {
		err = ErrResized
	}
	if err := errors.Join(err, z.Close(), buffer.Flush(), f.Close()); err != nil {
		return "", err
	}
	id := hex.EncodeToString(sum.Sum(nil))
	dir := filepath.Join(s.GitDir, "objects", id[:2])
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	return id, os.Rename(f.Name(), filepath.Join(dir, id[2:]))
}

// WriteText is [Store.Write] for content that is at hand.
func (s Store) WriteText(kind, text string) (string, error) {
	return s.Write(kind, int64(len(text)), strings.NewReader(text))
}

// ID returns the id that [Store.WriteText] would, and stores nothing.
func (s Store) ID(kind, text string) string {
	sum := git.NewHash(s.SHA256)
	_, _ = io.WriteString(sum, headerOf(kind, int64(len(text)))+text) // a hash takes all
	return hex.EncodeToString(sum.Sum(nil))
}

func headerOf(kind string, size int64) string { return fmt.Sprintf("%s %d\x00", kind, size) }
