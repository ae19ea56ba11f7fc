package save

import (
	"cmp"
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

// The sides of a conflict, as indexes into a change's staged versions.
const (
	baseSide = iota
	ourSide
	theirSide
)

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

	sides := []int{ourSide}
	if slices.ContainsFunc(w.changes, func(c finding.Change) bool { return len(c.Staged) == conflictSides }) {
		sides = []int{baseSide, theirSide, ourSide} // ours last: it is what the files start from
	}
	for _, side := range sides {
		tree, err := w.writeStaged(ctx, index, side)
		if err != nil {
			return "", nil, err
		}
		staged = append(staged, tree)
	}
	files, err = s.writeScreenedFiles(ctx, j, index)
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
	if err := setEntries(ctx, index, slices.Concat(removals, entries)); err != nil {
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

// writeScreenedFiles puts the working files into an index that has the staged versions, and stores it as
// a tree. A file that turns out to be unfit is held back, and the index is filled again without it.
func (s *store) writeScreenedFiles(ctx context.Context, j *job, index git.Repository) (string, error) {
	w := j.files
	for {
		held, err := s.addFiles(ctx, w, index)
		if err != nil {
			return "", err
		}
		if len(held) == 0 {
			tree, err := index.Text(ctx, git.Call{Op: git.WriteTree})
			if err != nil {
				return "", err
			}
			held, err = s.screenStored(ctx, w, tree)
			if err != nil || len(held) == 0 {
				return tree, err
			}
		}
		for i, c := range w.changes {
			w.changes[i].Why = cmp.Or(c.Why, held[c.Name])
		}
		var files []finding.Withheld
		for name, why := range held {
			files = append(files, finding.Withheld{Name: name, Why: why})
		}
		s.holdFiles(j, files)
		if _, err := w.writeStaged(ctx, index, ourSide); err != nil {
			return "", err
		}
	}
}

// addFiles stores the working files and puts them into the index. It returns the
// cause for each file that has grown too large since the plan, or whose filter fails.
func (s *store) addFiles(ctx context.Context, w *workingTree, index git.Repository) (map[string]string, error) {
	held := map[string]string{}
	var entries []string
	byFilter := map[string][]string{}
	for _, c := range w.changes {
		if !c.OnDisk || c.Why != "" {
			continue
		}
		switch info, err := os.Lstat(index.WorkTree + "/" + c.Name); {
		case c.Deleted && w.head != "":
			// Not by its path, which may now lie behind a symlink.
			entries = append(entries, w.removalOf(c.Name))
		case err == nil && info.Size() > largestFile && !s.options.includes(c.Name):
			held[c.Name] = tooLarge
		default:
			driver := w.filters[c.Name]
			byFilter[driver] = append(byFilter[driver], c.Name)
		}
	}
	// Filtered files go first, while the index has the attributes by which their filters were found.
	for _, driver := range slices.Sorted(maps.Keys(byFilter)) {
		if driver == "" {
			continue
		}
		err := index.Run(ctx, git.Call{Op: git.AddFiles, Filters: []string{driver}, Input: git.Records(byFilter[driver])})
		if errors.As(err, new(*git.Failure)) {
			blame(held, byFilter[driver], filterTrouble+words.Name(driver)+" failed")
		} else if err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.carried)) {
		entries = append(entries, entryOf(name, w.carried[name]))
	}
	if err := setEntries(ctx, index, entries); err != nil {
		return nil, err
	}
	return held, index.Run(ctx, git.Call{Op: git.AddFiles, Input: git.Records(byFilter[""])})
}

func setEntries(ctx context.Context, index git.Repository, entries []string) error {
	if len(entries) == 0 {
		return nil
	}
	return index.Run(ctx, git.Call{Op: git.SetEntries, Input: git.Records(entries)})
}

// screenStored screens what a filter has stored, and each other blob that is not the bytes that were read for the
// plan, because the file has changed since or has other line ends. It returns the cause for each that must stay.
func (s *store) screenStored(ctx context.Context, w *workingTree, tree string) (map[string]string, error) {
	entries, err := s.filesAround(ctx, tree, w.paths())
	if err != nil {
		return nil, err
	}
	again := *w.batch
	again.candidates = nil
	held := map[string]string{}
	for _, c := range w.changes {
		entry := entries[c.Name]
		if !c.OnDisk || c.Why != "" || blobOf(entry) == "" {
			continue
		}
		versions := w.versions[c.Name]
		i := slices.IndexFunc(versions, func(v *candidate) bool { return v.file != "" })
		switch {
		case i < 0:
			held[c.Name] = "it was not there when the plan was made"
		case entry.ID == versions[i].before:
		case entry.ID != versions[i].content.id, versions[i].filtered:
			stored := *versions[i]
			stored.file, stored.id, stored.content = "", entry.ID, nil
			if stored.filtered {
				stored.origin = tracked // ciphertext does not look like source, although the file did
			}
			again.candidates = append(again.candidates, &stored)
		}
	}
	err = s.judge(ctx, &again)
	for _, c := range again.candidates {
		if c.why != "" {
			held[c.name] = c.why
		}
	}
	return held, err
}
