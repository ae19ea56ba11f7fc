package files

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/disk"
	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/probe"
)

// marks are the entries of a git directory that show a lock or a paused operation.
var marks = []string{
	"locked", "index.lock", "rebase-merge", "rebase-apply", "sequencer", "BISECT_START", "BISECT_LOG",
	"MERGE_HEAD", "MERGE_AUTOSTASH", "CHERRY_PICK_HEAD", "REVERT_HEAD",
}

// fingerprints gives "index refs marks…" for each git directory. The first two are short digests.
func fingerprints(ctx context.Context, q probe.Question, out *listing.Writer) error {
	for _, dir := range probe.List(q.Input).Items() {
		if text, err := fingerprint(dir); err != nil {
			out.Deny(dir, err)
		} else {
			out.Add(listing.Value, text)
		}
	}
	return ctx.Err()
}

func fingerprint(dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !disk.Missing(err) {
		return "", err
	}
	has := func(name string) bool {
		top, _, _ := strings.Cut(name, "/")
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == top })
	}
	present := func(names ...string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !has(name) })
	}
	// Where reflogs are off, ORIG_HEAD still shows a reset or a stash.
	own := present("HEAD", "ORIG_HEAD", "logs/HEAD", "refs/worktree", "refs/bisect", "refs/rewritten")
	if has("commondir") { // the main worktree's tables hold every shared ref too
		own = append(own, present("reftable/tables.list")...)
	}
	refs, err := timesAndSizes(dir, own)
	if err != nil {
		return "", err
	}
	// The index ends in its checksum, which shows a change that a coarse clock does not.
	checksum, err := disk.ReadEnd(dir+"/index", 32)
	if err != nil {
		return "", err
	}
	index, err := timesAndSizes(dir, []string{"index"})
	digest := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:12] }
	return strings.Join(append([]string{digest(index + string(checksum)), digest(refs)}, present(marks...)...), " "), err
}

// timesAndSizes describes each of the named files, and those in a named directory.
func timesAndSizes(dir string, names []string) (string, error) {
	var text strings.Builder
	add := func(name string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if disk.Missing(err) {
			return nil
		}
		if err == nil && !info.IsDir() {
			fmt.Fprintln(&text, name, info.ModTime().UnixNano(), info.Size())
		}
		return err
	}
	for _, name := range names {
		if err := filepath.WalkDir(dir+"/"+name, add); err != nil {
			return "", err
		}
	}
	return text.String(), nil
}
