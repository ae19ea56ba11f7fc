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
	"strings"

	"github.com/converge-gate/converge-gate/internal/listing"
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
		if kind, _ := other.kind(rel); kind != listing.File || !equalFiles(ctx, q.Path+"/"+rel, args[0]+"/"+rel) {
			out.Add(listing.Value, "different")
			break
		}
		out.Add(listing.Value, "same")
	}
	return ctx.Err()
}

// equalFiles takes a file that cannot be read for different, which keeps it.
func equalFiles(ctx context.Context, a, b string) bool {
	fileA, left, err := openFile(a)
	if err != nil {
		return false
	}
	defer fileA.Close()
	fileB, size, err := openFile(b)
	if err != nil {
		return false
	}
	defer fileB.Close()
	if size != left {
		return false
	}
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
	for _, item := range List(q.Input).Items() {
		if err := ctx.Err(); err != nil {
			return err
		}
		id, rel, _ := strings.Cut(item, " ")
		out.Add(listing.Value, relate(q.Path+"/"+rel, id))
	}
	return nil
}

func relate(name, id string) string {
	const smallText = 8 << 20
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
	pointer := fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", asLFS.Sum(nil), size)
	unix := bytes.ReplaceAll(text.Bytes(), []byte("\r\n"), []byte("\n"))
	switch {
	case hex.EncodeToString(asBlob.Sum(nil)) == id:
		return "same"
	case isBlob(pointer, id):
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
