package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/words"
)

// An entry is a file of a tree or of an index.
type entry struct {
	parse.Content
	// stage is 1 for the base of a conflict, 2 for our side and 3 for theirs.
	stage int
	path  string
}

// record spells the entry as git ls-files --stage does.
func (e entry) record() string {
	return e.Mode + " " + e.ID + " " + strconv.Itoa(e.stage) + "\t" + e.path
}

func (e entry) isRegular() bool { return strings.HasPrefix(e.Mode, "100") }

func pathsOf(entries []entry) []string {
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.path
	}
	return names
}

func idsOf(entries []entry) []string {
	ids := make([]string, len(entries))
	for i, e := range entries {
		ids[i] = e.ID
	}
	return ids
}

func byPath(entries []entry) map[string]parse.Content {
	contents := make(map[string]parse.Content, len(entries))
	for _, e := range entries {
		contents[e.path] = e.Content
	}
	return contents
}

// A treeListing takes what git ls-tree prints, up to about two million entries. Ten small trees, each
// of which names the next ten times, would unpack to ten billion.
type treeListing struct {
	text strings.Builder
	// err is kept, since git would report it only as a broken pipe.
	err error
}

func (l *treeListing) Write(p []byte) (int, error) {
	const most = 256 << 20
	if l.text.Len()+len(p) > most {
		l.err = errors.New("it has too many files: their names take more than 256 MiB")
		return 0, l.err
	}
	return l.text.Write(p)
}

// listTree returns the files of a tree or a commit. The tree "" has none.
func listTree(ctx context.Context, repo git.Repository, tree string) ([]entry, error) {
	if tree == "" {
		return nil, nil
	}
	var out treeListing
	err := repo.Run(ctx, git.Call{Op: git.ListEntries, Revisions: []string{tree}, Output: &out})
	if err = cmp.Or(out.err, err); err != nil {
		return nil, err
	}
	var entries []entry
	for _, record := range split(out.text.String(), 0) {
		head, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head)
		if len(fields) != 3 {
			return nil, fmt.Errorf("git ls-tree answered %q", record)
		}
		if fields[1] != "tree" {
			entries = append(entries, entry{Content: parse.Content{Mode: fields[0], ID: fields[2]}, path: name})
		}
	}
	return entries, nil
}

// listIndex returns the entries that a working tree's index had, with the stages of its conflicts.
func listIndex(ctx context.Context, repo git.Repository, t Tree) ([]entry, error) {
	merged, err := listTree(ctx, repo, cmp.Or(t.Staged, t.Head))
	if err != nil {
		return nil, err
	}
	var sides [3]map[string]parse.Content
	named := map[string]parse.Content{}
	for i, tree := range t.Conflict {
		side, err := listTree(ctx, repo, tree)
		if err != nil {
			return nil, err
		}
		sides[i] = byPath(side)
		maps.Copy(named, sides[i])
	}
	var stages []entry
	unmerged := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if sides[0][name] == sides[1][name] && sides[1][name] == sides[2][name] {
			continue
		}
		unmerged[name] = true
		for i, side := range sides {
			if content, ok := side[name]; ok {
				stages = append(stages, entry{content, i + 1, name})
			}
		}
	}
	return append(slices.DeleteFunc(merged, func(e entry) bool { return unmerged[e.path] }), stages...), nil
}

// setEntries fills an empty index, and fails unless git kept every entry. That is the test of the
// names. Git drops one that has ".." or any spelling of ".git" in it, and it keeps only one of
// two entries that have the same path, or of a symlink "a" and a file "a/b".
func setEntries(ctx context.Context, index git.Repository, drivers drivers, entries []entry) error {
	records := make([]string, len(entries))
	for i, e := range entries {
		records[i] = e.record()
	}
	if err := index.Run(ctx, git.Call{Op: git.SetSafeEntries, Filters: drivers.names(), Input: git.Records(records)}); err != nil {
		return err
	}
	out, err := index.Text(ctx, git.Call{Op: git.ListStages})
	if err != nil {
		return err
	}
	kept := map[string]bool{}
	for _, record := range split(out, 0) {
		kept[record] = true
	}
	for i, record := range records {
		if !kept[record] {
			return fmt.Errorf("it has a file that is not safe to write: %s", words.Name(entries[i].path))
		}
		delete(kept, record)
	}
	return nil
}
