package trash

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/plan"
)

// A Selection names what may be deleted under a directory. All else stays.
type Selection struct {
	files, output map[string]bool
	// keep has the files that must stay, by their [folded] names. So a file is kept even if the disk spells its name
	// with another case or other accents.
	keep map[string]bool
	// above are the directories on the way to what is named.
	above map[string]bool
	// everything selects all files. Only the gate's own directories are deleted in this way.
	everything bool
}

// Select returns a selection of the disposable files, and of the other files that are given.
func Select(d plan.Disposal, files ...string) *Selection {
	s := &Selection{files: map[string]bool{}, output: map[string]bool{}, keep: map[string]bool{}, above: map[string]bool{}}
	add := func(set map[string]bool, names []string) {
		for _, name := range names {
			set[name] = true
			for dir := range paths.Upward(path.Dir(name)) {
				s.above[dir] = true
			}
		}
	}
	add(s.files, files)
	add(s.files, d.Litter)
	add(s.output, d.Output)
	for _, name := range d.Keep {
		s.keep[folded(name)] = true
	}
	return s
}

func folded(name string) string { return strings.ToLower(norm.NFC.String(name)) }

func (s *Selection) keeps(rel string) bool { return len(s.keep) > 0 && s.keep[folded(rel)] }

// InOutput reports whether all in a directory is disposable, but for what is to be kept.
// It is given the directory's entries, and the same answer for its parent.
func (s *Selection) InOutput(dir string, entries []fs.DirEntry, parentInOutput bool) bool {
	if s.everything {
		return true
	}
	return (parentInOutput || s.output[dir]) && !s.keeps(dir) && !isRepository(entries)
}

// isRepository reports whether a directory's entries are those of a checkout, or of a bare repository.
func isRepository(entries []fs.DirEntry) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	return has(".git") || has("HEAD") && has("objects") && has("refs")
}

// Disposable reports whether a file is disposable because its directory is.
func (s *Selection) Disposable(file string, dirInOutput bool) bool {
	return dirInOutput && !s.keeps(file)
}

func (s *Selection) takes(file string, dirInOutput bool) bool {
	return s.Disposable(file, dirInOutput) || s.files[file]
}

// Below returns the path of a name in a directory, where the top is ".".
func Below(dir, name string) string {
	if dir == "." {
		return name
	}
	return dir + "/" + name
}
