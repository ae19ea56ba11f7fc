// Package lfs knows how Git LFS names its objects, and where it keeps them.
package lfs

import (
	"cmp"
	"path/filepath"
	"regexp"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
)

// LargestPointer is the limit that Git LFS sets.
const LargestPointer = 1024

var pointer = regexp.MustCompile(`\Aversion https://git-lfs\.github\.com/spec/v1\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\nsize [0-9]+\n`)

// Pointer returns the id of the object that a blob stands for, if it is a pointer.
func Pointer(blob []byte) (oid string, ok bool) {
	if m := pointer.FindSubmatch(blob); m != nil {
		return string(m[1]), true
	}
	return "", false
}

// Storage returns the directory that has a repository's objects.
func Storage(commonDir string, config parse.Config) string {
	return paths.From(commonDir, filepath.ToSlash(cmp.Or(config.Get("lfs", "", "storage"), "lfs")))
}

// Path returns where an object is, from the top of the storage.
func Path(oid string) string { return "objects/" + oid[:2] + "/" + oid[2:4] + "/" + oid }
