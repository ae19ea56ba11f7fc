package rescue

import (
	"bufio"
	"compress/zlib"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/converge-gate/converge-gate/internal/git"
)

// errResized means that content was not as long as was said.
var errResized = errors.New("it kept changing while it was read")

var compressors = sync.Pool{New: func() any {
	z, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	return z
}}

// writeObject stores a loose object. Git is not asked to, since it would open
// the file itself, following a symlink, and give up on all files if one had gone.
func (s scratch) writeObject(kind string, size int64, content io.Reader) (string, error) {
	f, err := os.CreateTemp(s.GitDir, "object-")
	if err != nil {
		return "", err
	}
	defer os.Remove(f.Name())
	sum := sha1.New()
	if s.sha256 {
		sum = sha256.New()
	}
	buffer, z := bufio.NewWriter(f), compressors.Get().(*zlib.Writer)
	defer compressors.Put(z)
	z.Reset(buffer)
	header := fmt.Sprintf("%s %d\x00", kind, size)
	n, err := io.Copy(io.MultiWriter(sum, z), io.MultiReader(strings.NewReader(header), io.LimitReader(content, size+1)))
	if err == nil && n != int64(len(header))+size {
		err = errResized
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

func (s scratch) writeText(kind, text string) (string, error) {
	return s.writeObject(kind, int64(len(text)), strings.NewReader(text))
}

// An entry is a line of an index.
type entry struct{ mode, id, stage, path string }

// removal returns the entry that takes a path out of an index.
func (s scratch) removal(path string) entry {
	digits := 2 * sha1.Size
	if s.sha256 {
		digits = 2 * sha256.Size
	}
	return entry{"0", strings.Repeat("0", digits), "0", path}
}

// indexInfo spells entries as git update-index -z --index-info reads them.
func indexInfo(entries []entry) string {
	var b strings.Builder
	for _, e := range entries {
		b.WriteString(e.mode + " " + e.id + " " + e.stage + "\t" + e.path + "\x00")
	}
	return b.String()
}

// writeTree returns the tree of the entries, and leaves them in the scratch index.
// A later entry replaces those that it collides with, as a file or as a directory.
func (s scratch) writeTree(ctx context.Context, entries []entry) (string, error) {
	if err := os.Remove(s.GitDir + "/index"); err != nil && !os.IsNotExist(err) {
		return "", err
	}
	if err := s.alone().Run(ctx, git.Call{Op: git.SetEntries, Input: strings.NewReader(indexInfo(entries))}); err != nil {
		return "", err
	}
	return s.alone().Text(ctx, git.Call{Op: git.WriteTree})
}

// writeCommit gives the commit no parent if parent is empty.
func (s scratch) writeCommit(tree, parent, message string) (string, error) {
	text := "tree " + tree + "\n"
	if parent != "" {
		text += "parent " + parent + "\n"
	}
	who := fmt.Sprintf("converge-gate <rescue@converge-gate.invalid> %d +0000\n", time.Now().Unix())
	return s.writeText("commit", text+"author "+who+"committer "+who+"\n"+message+"\n")
}
