package save

import (
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/words"
)

// copyingDirectories are where builds and editors put copies of source files. A file there is the copy, and not the original.
var copyingDirectories = []string{"build", "_build", "dist", "out", "target", "_site", "coverage", ".history", ".idea"}

// privateFiles are the files that the person keeps from the remote, by ignoring them or by having a filter encrypt them.
type privateFiles struct {
	// trees are the repository's working trees, and ignored has the ignored files in them that are not disposable.
	trees   []git.Repository
	ignored []*privateFile
	// bySize has the ignored files and the filtered ones, and isFiltered the names of the latter. Both are filled when first needed.
	bySize     map[int64][]*privateFile
	isFiltered map[string]bool
}

type privateFile struct {
	top, name string
	// how says what makes it private, such as "ignored".
	how string
	// id is set once the file has been hashed.
	id string
}

// holdCopies holds back a file with the same bytes as a private one, as after "cp .env settings.py".
func (s *store) holdCopies(ctx context.Context, candidates []*candidate) error {
	if len(candidates) == 0 {
		return nil
	}
	private := &s.screener.private
	if err := s.listPrivate(ctx); err != nil {
		return err
	}
	for _, c := range candidates {
		if c.why != "" || c.content.blank || c.filtered || private.isFiltered[c.name] || c.origin != untracked && isTemplate(c.name) {
			continue
		}
		for _, original := range private.bySize[c.content.size] {
			if isBackup(original.name, c.name) {
				continue
			}
			if original.id == "" {
				original.id, _ = s.hashFile(original.top + "/" + original.name) // nobody copied a file that cannot be read
			}
			if original.id == c.content.id {
				c.why = likelySecret + "a copy of " + words.Name(original.name) + ", which is " + original.how
			}
		}
	}
	return nil
}

// isBackup reports whether a file is named as editors and patch name a backup of another, such as app.py~ of app.py.
// Any other ending, as in config.yml.prod, may mark the original.
func isBackup(name, of string) bool {
	ending, found := strings.CutPrefix(name, of)
	return found && (strings.HasSuffix(ending, "~") || slices.Contains([]string{"", ".orig", ".bak", ".backup", ".old", ".save"}, ending))
}

// isTemplate reports whether a file is named like one that people commit for others to copy, such as .env.example.
func isTemplate(name string) bool {
	parts := strings.FieldsFunc(strings.ToLower(path.Base(name)), func(r rune) bool { return strings.ContainsRune("._-", r) })
	return slices.ContainsFunc(parts, func(part string) bool {
		return slices.Contains([]string{"example", "sample", "template", "dist", "default", "defaults"}, part)
	})
}

func (s *store) listPrivate(ctx context.Context) error {
	private := &s.screener.private
	if private.bySize != nil {
		return nil
	}
	files := slices.DeleteFunc(slices.Clone(private.ignored), func(file *privateFile) bool {
		return slices.ContainsFunc(strings.Split(path.Dir(file.name), "/"), func(dir string) bool { return slices.Contains(copyingDirectories, dir) })
	})
	private.isFiltered = map[string]bool{}
	for _, tree := range private.trees {
		names, err := s.filteredIn(ctx, tree)
		if err != nil {
			return err
		}
		for _, name := range names {
			private.isFiltered[name] = true
			files = append(files, &privateFile{top: tree.WorkTree, name: name, how: "stored through a filter that may encrypt it"})
		}
	}
	private.bySize = map[int64][]*privateFile{}
	for _, file := range files {
		if info, err := os.Stat(file.top + "/" + file.name); err == nil && info.Mode().IsRegular() {
			private.bySize[info.Size()] = append(private.bySize[info.Size()], file)
		}
	}
	return nil
}

// filteredIn returns the tracked files of a working tree that go through a clean filter other than Git LFS.
func (s *store) filteredIn(ctx context.Context, tree git.Repository) ([]string, error) {
	if !slices.ContainsFunc(s.config.Subsections("filter"), mayEncrypt) {
		return nil, nil
	}
	names, err := read(ctx, tree, git.Call{Op: git.ListIndex}, parse.Names)
	if err != nil {
		return nil, err
	}
	drivers, err := filtersOf(ctx, tree, s.config, names)
	maps.DeleteFunc(drivers, func(_, driver string) bool { return !mayEncrypt(driver) })
	return slices.Sorted(maps.Keys(drivers)), err
}

// mayEncrypt reports whether a filter may store something other than the file, which Git LFS does not.
func mayEncrypt(driver string) bool { return driver != "" && driver != "lfs" }
