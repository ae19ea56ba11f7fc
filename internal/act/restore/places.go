package restore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/words"
)

// A place is a directory that restore makes. Under is trusted, and the path from there is not.
type place struct{ under, path string }

func (p place) String() string { return path.Join(p.under, p.path) }

// refusedInPath matches "." and "..", the names that some file system takes for .git, and what Windows takes for a separator.
var refusedInPath = lazy.Regexp(`(?i)(^|/)(\.git|git~1|)[. ]*(/|$)|[\\:]`)

// check returns an error if the path could lead out of the trusted directory, or into a git directory.
func (p place) check() error {
	if p.path != "" && (refusedInPath().MatchString(p.path) || !words.Printable(p.path) || !filepath.IsLocal(p.path)) {
		return fmt.Errorf("the path %s is not safe to write to", words.Name(p.path))
	}
	return nil
}

// variant returns the nth choice for the place, such as ws-restored for ws.
func (p place) variant(n int) place {
	if p.path == "" {
		return place{variant(p.under, n), ""}
	}
	return place{p.under, variant(p.path, n)}
}

// isOccupied reports whether anything but an empty directory is there. If that cannot be told,
// making the directory will fail and say why.
func (p place) isOccupied() bool {
	info, err := os.Lstat(p.String())
	if err != nil {
		return false
	}
	entries, err := os.ReadDir(p.String())
	return !info.IsDir() || err != nil || len(entries) > 0
}

// create makes the directory, or takes it if it is empty. It follows no symlink below the trusted
// directory, since an earlier step may have restored one there.
func (p place) create() error {
	if err := os.MkdirAll(p.under, 0o777); err != nil {
		return err
	}
	dir := p.under
	for _, part := range split(p.path, '/') {
		dir = path.Join(dir, part)
		if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
			return fmt.Errorf("%s is in the way, and is not a directory", words.Name(dir))
		}
	}
	if p.isOccupied() {
		return fmt.Errorf("%s is not empty", words.Name(dir))
	}
	return nil
}

// reserve keeps the plan from using a directory again.
func (p *Plan) reserve(dir string) { p.reserved[strings.ToLower(dir)] = true }

// choosePlace returns the first variant of a place that is free, or else that is occupied and will do.
func (p *Plan) choosePlace(wish place, willDo func(place) bool) place {
	for n := 0; ; n = nextVariant(n, len(p.reserved)) {
		at := wish.variant(n)
		if !p.reserved[strings.ToLower(at.String())] && (!at.isOccupied() || willDo(at)) {
			p.reserve(at.String())
			return at
		}
	}
}
