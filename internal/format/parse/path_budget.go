package parse

import (
	"errors"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
)

var errTangled = errors.New("its paths nest deeper than those of any real working tree")

// A pathBudget limits the time and memory that the paths in one answer can cost. A transcript can come
// from anyone, and can contain paths that no file system would, such as one that is a million directories
// deep. The paths of a real working tree stay far within the budget.
type pathBudget struct {
	// steps limits time. Visiting each directory above a path costs the path's length times its depth.
	steps int64
	// dirs and dirBytes limit memory: the number of distinct directories, and the total length of their paths.
	dirs, dirBytes int64
	previous       string
}

func budgetFor(answer string) *pathBudget {
	size := int64(len(answer))
	return &pathBudget{steps: 32*size + 256<<20, dirs: 250_000, dirBytes: 4*size + 32<<20}
}

// spend charges one path to the budget, and reports whether the budget still suffices. Paths arrive
// sorted, so a path's new directories are those that it does not share with the previous path: after
// a/b/x, the path a/c/y adds only a/c.
func (b *pathBudget) spend(name string) bool {
	const dirsEarnedByAPath = 2
	shared := 0
	for shared < min(len(b.previous), len(name)) && b.previous[shared] == name[shared] {
		shared++
	}
	length, newDirs := int64(len(name)), int64(strings.Count(name[shared:], "/"))
	b.steps -= length * int64(strings.Count(name, "/"))
	b.dirs += dirsEarnedByAPath - newDirs
	b.dirBytes -= length * newDirs
	b.previous = name
	return b.steps >= 0 && b.dirs >= 0 && b.dirBytes >= 0
}

// NestsTooDeeply reports whether a listing's paths, which are relative to dir, are nested more deeply than those
// of any real working tree, and so would be too costly to process.
func NestsTooDeeply(dir string, records []listing.Record, answer string) bool {
	budget := budgetFor(answer)
	budget.steps -= int64(len(records)) * int64(len(dir))
	return slices.ContainsFunc(records, func(r listing.Record) bool { return !budget.spend(r.Text) })
}
