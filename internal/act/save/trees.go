package save

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/words"
)

// conflictSides is how many versions the index has of a path in conflict.
const conflictSides = 3

// writeTrees stores a working tree's files, and its staged versions: one tree of them, or one for each side of a conflict.
func (s *store) writeTrees(ctx context.Context, j *job) (files string, staged []string, err error) {
	w := j.files
	dir, err := os.MkdirTemp("", "converge-gate-save-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(dir)
	index := w.git
	index.Index, index.WholeIndex = filepath.Join(dir, "index"), true

	sides := []int{1}
	if slices.ContainsFunc(w.changes, func(c finding.Change) bool { return len(c.Staged) == conflictSides }) {
		sides = []int{0, 2, 1} // ours last: it is what the files start from
	}
	for _, side := range sides {
		tree, err := w.writeStaged(ctx, index, side)
		if err != nil {
			return "", nil, err
		}
		staged = append(staged, tree)
	}
	if err := s.addFiles(ctx, j, index); err != nil {
		return "", nil, err
	}
	files, err = index.Text(ctx, git.Call{Op: git.WriteTree})
	return files, staged, err
}

// writeStaged fills an index with HEAD and the staged versions, taking one side of each conflict, and stores it.
func (w *workingTree) writeStaged(ctx context.Context, index git.Repository, side int) (string, error) {
	if err := os.RemoveAll(index.Index); err != nil {
		return "", err
	}
	if w.head != "" {
		if err := index.Run(ctx, git.Call{Op: git.ReadTree, Revisions: []string{w.head}}); err != nil {
			return "", err
		}
	}
	// Removals go first, so that a file can take the place of a directory.
	var removals, entries []string
	for _, c := range w.changes {
		if len(c.Staged) == 0 || c.WhyStaged != "" {
			continue
		}
		if version := c.Staged[min(side, len(c.Staged)-1)]; version.ID != "" {
			entries = append(entries, entryOf(c.Name, version))
		} else if w.head != "" {
			removals = append(removals, w.removalOf(c.Name))
		}
	}
	if err := index.Run(ctx, git.Call{Op: git.SetEntries, Input: git.Records(slices.Concat(removals, entries))}); err != nil {
		return "", err
	}
	return index.Text(ctx, git.Call{Op: git.WriteTree})
}

// entryOf returns the record that puts a version of a path into an index.
func entryOf(name string, version parse.Content) string {
	return version.Mode + " " + version.ID + "\t" + name
}

// removalOf returns the record that takes a path out. Its id must be as long as the repository's.
func (w *workingTree) removalOf(name string) string {
	return entryOf(name, parse.Content{Mode: "0", ID: strings.Repeat("0", len(w.head))})
}

// addFiles puts the working files into the index. A file that has grown too large since the plan,
// or whose filter fails, is held back, and the others are saved without it.
func (s *store) addFiles(ctx context.Context, j *job, index git.Repository) error {
	var held []finding.Withheld
	var entries []string
	byFilter := map[string][]string{}
	for _, c := range j.files.changes {
		if !c.OnDisk || c.Why != "" {
			continue
		}
		switch info, err := os.Lstat(index.WorkTree + "/" + c.Name); {
		case err == nil && info.Size() > finding.LargestFile && c.AtRisk && !s.options.includes(c.Name):
			held = append(held, finding.Withheld{Name: c.Name, Why: finding.TooLarge})
		case c.Deleted && j.files.head != "":
			// Not by its path, which may now lie behind a symlink.
			entries = append(entries, j.files.removalOf(c.Name))
		default:
			driver := j.files.filters[c.Name]
			byFilter[driver] = append(byFilter[driver], c.Name)
		}
	}
	// Filtered files go first, while the index has the attributes by which their filters were found.
	for _, driver := range slices.Sorted(maps.Keys(byFilter)) {
		if driver == "" {
			continue
		}
		err := index.Run(ctx, git.Call{Op: git.AddFiles, Filters: []string{driver}, Input: git.Records(byFilter[driver])})
		if err != nil && !errors.As(err, new(*git.Failure)) {
			return err
		}
		for _, name := range byFilter[driver] {
			if err != nil {
				held = append(held, finding.Withheld{Name: name, Why: filterTrouble + words.Name(driver) + " failed"})
			}
		}
	}
	if len(held) > 0 {
		s.stay(j, "held back: "+finding.ListWithheld(held), held...)
	}
	for _, name := range slices.Sorted(maps.Keys(j.files.carried)) {
		entries = append(entries, entryOf(name, j.files.carried[name]))
	}
	if err := index.Run(ctx, git.Call{Op: git.SetEntries, Input: git.Records(entries)}); err != nil {
		return err
	}
	return index.Run(ctx, git.Call{Op: git.AddFiles, Input: git.Records(byFilter[""])})
}
