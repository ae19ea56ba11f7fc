// Package lfs knows how Git LFS spells a pointer, and where it keeps the object that a pointer stands for.
// It works on text alone, so the rules can use it too.
package lfs

import (
	"cmp"
	"fmt"

	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/paths"
)

// LargestPointer is the limit that Git LFS sets.
const LargestPointer = 1024

// Pointer returns the blob that Git LFS commits in place of a file with this SHA-256 and size.
func Pointer(oid string, size int64) []byte {
	return fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", oid, size)
}

// pointer also matches the pointers of early versions, those with extensions, and those with CRLF.
var pointer = lazy.Regexp(`\Aversion https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\r?\n`)

// ParsePointer returns the id of the object that a blob stands for, if the blob starts like a pointer.
func ParsePointer(blob []byte) (oid string, ok bool) {
	if m := pointer().FindSubmatch(blob); m != nil {
		return string(m[1]), true
	}
	return "", false
}

// Store returns the directory in which a repository keeps its objects. The setting is the value
// of lfs.storage, with slashes. It may be empty, and a relative one starts at the git directory.
func Store(commonDir, setting string) string { return paths.Join(commonDir, cmp.Or(setting, "lfs")) }

// Path returns the file of an object in a store.
func Path(store, oid string) string {
	return store + "/objects/" + oid[:2] + "/" + oid[2:4] + "/" + oid
}
