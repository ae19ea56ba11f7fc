package files

import (
	"context"
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/converge-gate/converge-gate/internal/disk"
	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/machine/limit"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/probe"
)

const (
	maxEntries     = 2_000_000
	errManyEntries = limit.Error("there are more than 2,000,000 entries to walk")
)

// walk lists Path as "." and everything under it, each directory before its
// contents. Args may hold:
//
//	top     look at Path alone
//	dirs    list only directories
//	first   stop at the first file
//	enter   go into Path although it has a .git, which is left out
//	caches  go into directories that have a CACHEDIR.TAG
func walk(ctx context.Context, q probe.Question, out *listing.Writer) error {
	args := q.Args.Items()
	kind, err := lstat(q.Path)
	switch {
	case err != nil:
		out.Deny(".", err)
		return nil
	case kind != listing.Dir:
		out.Add(kind, ".")
		return nil
	case slices.Contains(args, "top"):
		peek(q.Path, ".", listing.Dir, out)
		return nil
	}
	w := walker{
		root: q.Path, out: out,
		dirs: slices.Contains(args, "dirs"), enter: slices.Contains(args, "enter"), caches: slices.Contains(args, "caches"),
		first: slices.Contains(args, "first"),
	}
	if err := w.dir(ctx, "."); !errors.Is(err, fs.SkipAll) {
		return err
	}
	return nil
}

// peek adds one record for dir, under the name rel. Its kind is Repo if dir has a .git, and otherwise the one
// given as plain.
func peek(dir, rel string, plain listing.Kind, out *listing.Writer) {
	switch kind, err := lstat(dir + "/.git"); {
	case err != nil:
		out.Deny(rel, err)
	case kind == listing.Absent:
		out.Add(plain, rel)
	default:
		out.Add(listing.Repo, rel)
	}
}

type walker struct {
	root                string
	out                 *listing.Writer
	dirs, enter, caches bool
	first               bool
	seen                int
}

func (w *walker) dir(ctx context.Context, rel string) error {
	full := paths.Join(w.root, rel)
	list, err := readDir(full)
	switch {
	case err != nil:
		w.out.Deny(rel, err)
		return nil
	case has(list, ".git") && (rel != "." || !w.enter):
		w.out.Add(listing.Repo, rel)
		return nil
	case has(list, "CACHEDIR.TAG") && !w.caches && cacheTag(full+"/CACHEDIR.TAG"):
		w.out.Add(listing.Cache, rel)
		return nil
	}
	w.out.Add(listing.Dir, rel)
	w.seen += len(list)
	if err := withinLimits(w.seen, w.out); err != nil {
		return err
	}
	for _, entry := range list {
		child := join(rel, nameOf(entry))
		switch kind := entryKind(full, entry); {
		case entry.Name() == ".git":
		case kind == listing.Dir:
			if err := w.dir(ctx, child); err != nil {
				return err
			}
		case w.first && kind == listing.File:
			w.out.Add(kind, child)
			return fs.SkipAll
		case !w.dirs:
			w.out.Add(kind, child)
		}
	}
	return ctx.Err()
}

func withinLimits(entries int, out *listing.Writer) error {
	switch {
	case entries > maxEntries:
		return errManyEntries
	case out.Len() > probe.MaxAnswer:
		return limit.ErrTooLarge
	}
	return nil
}

// nameOf returns an entry's name as git gives it, which on macOS is with accents composed.
func nameOf(entry fs.DirEntry) string {
	if runtime.GOOS == "darwin" {
		return norm.NFC.String(entry.Name())
	}
	return entry.Name()
}

func join(rel, name string) string {
	if rel == "." {
		return name
	}
	return rel + "/" + name
}

func entryKind(dir string, entry fs.DirEntry) listing.Kind {
	if entry.Type() == 0 {
		return listing.File
	}
	return disk.KindOf(dir+"/"+entry.Name(), entry.Type())
}

func has(sorted []fs.DirEntry, name string) bool {
	_, found := slices.BinarySearchFunc(sorted, name, func(e fs.DirEntry, name string) int {
		return strings.Compare(e.Name(), name)
	})
	return found
}

func cacheTag(name string) bool {
	const signature = "Signature: 8a477f597d28d172789f06886806bc55"
	data, err := disk.ReadFile(name, int64(len(signature)))
	return err == nil && string(data) == signature
}
