package parse

import (
	"errors"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
)

var errTangled = errors.New("its paths nest deeper than those of any real working tree")

// A pathBudget bounds the work that one answer's paths can cause, since a transcript
// from anyone can hold paths that no file system would. Real ones stay far within it.
type pathBudget struct {
	// steps is for looking at each directory above a path, which costs its length times its depth.
	steps int64
	// dirs and dirBytes are for keeping each directory that a path is the first to name.
	dirs, dirBytes int64
	previous       string
}

func budgetFor(answer string) *pathBudget {
	size := int64(len(answer))
	return &pathBudget{steps: 32*size + 256<<20, dirs: 250_000, dirBytes: 4*size + 32<<20}
}

// spend reports whether there is room for one more path. Paths come in order, so
// its new directories are those that the one before it lacks.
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

// Tangled reports whether the paths of a listing, each taken from dir, are beyond those of any real working tree.
func Tangled(dir string, records []listing.Record, answer string) bool {
	budget := budgetFor(answer)
	budget.steps -= int64(len(records)) * int64(len(dir))
	return slices.ContainsFunc(records, func(r listing.Record) bool { return !budget.spend(r.Text) })
}
