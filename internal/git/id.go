package git

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"strings"
)

// IsID reports whether s is a full object id, of SHA-1 or SHA-256.
func IsID(s string) bool {
	return (len(s) == 2*sha1.Size || len(s) == 2*sha256.Size) && strings.Trim(s, "0123456789abcdef") == ""
}

// IsBlob reports whether the content, which should have this size, is that of the blob with this id.
func IsBlob(content io.Reader, size int64, id string) bool {
	sum := hashLike(id)
	fmt.Fprintf(sum, "blob %d\x00", size)
	_, err := io.Copy(sum, content)
	return err == nil && hex.EncodeToString(sum.Sum(nil)) == id
}

// hashLike returns the kind of hash that made an id.
func hashLike(id string) hash.Hash {
	if len(id) == 2*sha256.Size {
		return sha256.New()
	}
	return sha1.New()
}
