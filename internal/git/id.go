package git

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
)

// IsBlob reports whether the content, which should have this size, is that of the blob with this id.
func IsBlob(content io.Reader, size int64, id string) bool {
	sum := HashLike(id, size)
	_, err := io.Copy(sum, content)
	return err == nil && hex.EncodeToString(sum.Sum(nil)) == id
}

// HashLike is [BlobHash] in the object format of an id.
func HashLike(id string, size int64) hash.Hash { return BlobHash(size, isSHA256(id)) }

// BlobHash returns a hash that gives a blob's id once the blob's bytes are written to it.
func BlobHash(size int64, useSHA256 bool) hash.Hash {
	sum := NewHash(useSHA256)
	fmt.Fprintf(sum, "blob %d\x00", size)
	return sum
}

func isSHA256(id string) bool { return len(id) == 2*sha256.Size }

// NewHash returns the hash of an object format.
func NewHash(useSHA256 bool) hash.Hash {
	if useSHA256 {
		return sha256.New()
	}
	return sha1.New()
}
