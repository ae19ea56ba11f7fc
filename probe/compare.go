package probe

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
)

// same answers "same" for each pair of equal regular files, and stops at the
// first pair that is anything else.
func same(ctx context.Context, q Question, out *listing.Writer) error {
	args := q.Args.Items()
	if len(args) != 1 {
		return errors.New("the question names no directory to compare with")
	}
	other := under(args[0])
	for _, rel := range List(q.Input).Items() {
		if !isCopy(ctx, paths.From(q.Path, rel), other, rel) {
			out.Add(listing.Value, "different")
			break
		}
		out.Add(listing.Value, "same")
	}
	return ctx.Err()
}

// isCopy reports whether a file equals the one at rel in another tree, and is not that
// very file. It takes one that cannot be read for different, which keeps it.
func isCopy(ctx context.Context, name string, other rooted, rel string) bool {
	if kind, _ := other.kind(rel); kind != listing.File {
		return false
	}
	fileA, infoA, err := openRegular(name)
	if err != nil {
		return false
	}
	defer fileA.Close()
	original := paths.From(other.root, rel)
	fileB, infoB, err := openRegular(original)
	if err != nil {
		return false
	}
	defer fileB.Close()
	if os.SameFile(infoA, infoB) {
		// Hard links in two directories each outlive the other. Two ways to one entry, as under a bind mount, do not.
		_, linked := hardLink(infoA)
		return linked && differentDirs(paths.Dir(name), paths.Dir(original))
	}
	return infoA.Size() == infoB.Size() && equalContent(ctx, fileA, fileB, infoA.Size())
}

func differentDirs(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && !os.SameFile(first, second)
}

func equalContent(ctx context.Context, fileA, fileB io.Reader, left int64) bool {
	bufA, bufB := make([]byte, min(left, 64<<10)), make([]byte, min(left, 64<<10))
	for left > 0 && ctx.Err() == nil {
		n := min(left, int64(len(bufA)))
		_, errA := io.ReadFull(fileA, bufA[:n])
		_, errB := io.ReadFull(fileB, bufB[:n])
		if errA != nil || errB != nil || !bytes.Equal(bufA[:n], bufB[:n]) {
			return false
		}
		left -= n
	}
	return left == 0
}

// blobs answers, for each "id path", how the file relates to that blob: "same",
// "line-ends" (the same but for CRLF), "lfs" (the blob is the file's LFS
// pointer), or "different".
func blobs(ctx context.Context, q Question, out *listing.Writer) error {
	index := lazySizes{file: strings.TrimSuffix(string(q.Args), "\x00")}
	for _, item := range List(q.Input).Items() {
		if err := ctx.Err(); err != nil {
			return err
		}
		id, rel, _ := strings.Cut(item, " ")
		name := paths.From(q.Path, rel)
		if index.showsResized(name, rel, id) {
			out.Add(listing.Value, "different")
			continue
		}
		out.Add(listing.Value, relate(name, id))
	}
	return nil
}

// smallText is the size up to which a file's line ends are looked at.
const smallText = 8 << 20

// lazySizes reads the sizes in an index once they are needed, which is seldom.
type lazySizes struct {
	file  string
	sizes map[string]uint32
}

// showsResized reports whether a large file's size has changed since git compared it
// with its blob, so that reading it would tell nothing new.
func (l *lazySizes) showsResized(name, rel, id string) bool {
	info, err := os.Lstat(name)
	if err != nil || info.Size() <= smallText || l.file == "" {
		return false
	}
	if l.sizes == nil {
		l.sizes = recordedSizes(l.file, len(id)/2)
	}
	// Zero stands for a size that git does not know. An LFS pointer may since have been replaced by its content.
	recorded := l.sizes[rel]
	pointer := lfsPointer(make([]byte, sha256.Size), info.Size())
	return recorded != 0 && recorded != uint32(info.Size()) && recorded != uint32(len(pointer))
}

func lfsPointer(sum []byte, size int64) []byte {
	return fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", sum, size)
}

func relate(name, id string) string {
	f, size, err := openFile(name)
	if err != nil {
		return "different"
	}
	defer f.Close()
	asBlob, asLFS := blobHasher(id, size), sha256.New()
	var text bytes.Buffer
	sinks := []io.Writer{asBlob, asLFS}
	if size <= smallText {
		sinks = append(sinks, &text)
	}
	if _, err := io.CopyN(io.MultiWriter(sinks...), f, size); err != nil {
		return "different"
	}
	unix := bytes.ReplaceAll(text.Bytes(), []byte("\r\n"), []byte("\n"))
	switch {
	case hex.EncodeToString(asBlob.Sum(nil)) == id:
		return "same"
	case isBlob(lfsPointer(asLFS.Sum(nil), size), id):
		return "lfs"
	case len(unix) > 0 && (isBlob(unix, id) || isBlob(bytes.ReplaceAll(unix, []byte("\n"), []byte("\r\n")), id)):
		return "line-ends"
	}
	return "different"
}

func isBlob(data []byte, id string) bool {
	h := blobHasher(id, int64(len(data)))
	h.Write(data)
	return hex.EncodeToString(h.Sum(nil)) == id
}

func blobHasher(id string, size int64) hash.Hash {
	h := hasherFor(id)
	fmt.Fprintf(h, "blob %d\x00", size)
	return h
}

func hasherFor(id string) hash.Hash {
	if len(id) == 2*sha256.Size {
		return sha256.New()
	}
	return sha1.New()
}
