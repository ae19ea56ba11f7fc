package probe

import (
	"context"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/converge-gate/converge-gate/internal/listing"
)

const (
	maxEntries     = 2_000_000
	errManyEntries = limitError("there are more than 2,000,000 entries to walk")
)

// walk lists Path as "." and everything under it, each directory before its
// contents. Args may hold:
//
//	top     look at Path alone
//	dirs    list only directories
//	enter   go into Path although it has a .git, which is left out
//	caches  go into directories that have a CACHEDIR.TAG
func walk(ctx context.Context, q Question, out *listing.Writer) error {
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
		return peek(q.Path, out)
	}
	w := walker{
		root: q.Path, out: out,
		dirs: slices.Contains(args, "dirs"), enter: slices.Contains(args, "enter"), caches: slices.Contains(args, "caches"),
	}
	return w.dir(ctx, ".")
}

func peek(dir string, out *listing.Writer) error {
	switch kind, err := lstat(dir + "/.git"); {
	case err != nil:
		out.Deny(".", err)
	case kind == listing.Absent:
		out.Add(listing.Dir, ".")
	default:
		out.Add(listing.Repo, ".")
	}
	return nil
}

type walker struct {
	root                string
	out                 *listing.Writer
	dirs, enter, caches bool
	seen                int
}

func (w *walker) dir(ctx context.Context, rel string) error {
	full := path.Join(w.root, rel)
	list, err := os.ReadDir(full)
	switch {
	case missing(err):
		return nil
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
	if w.seen += len(list); w.seen > maxEntries {
		return errManyEntries
	}
	if w.out.Len() > MaxAnswer {
		return errTooLarge
	}
	for _, entry := range list {
		child := join(rel, nameOf(entry))
		switch kind := entryKind(full, entry); {
		case entry.Name() == ".git":
		case kind == listing.Dir:
			if err := w.dir(ctx, child); err != nil {
				return err
			}
		case !w.dirs:
			w.out.Add(kind, child)
		}
	}
	return ctx.Err()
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
	return kindOf(dir+"/"+entry.Name(), entry.Type())
}

func has(sorted []fs.DirEntry, name string) bool {
	_, found := slices.BinarySearchFunc(sorted, name, func(e fs.DirEntry, name string) int {
		return strings.Compare(e.Name(), name)
	})
	return found
}

func cacheTag(name string) bool {
	const signature = "Signature: 8a477f597d28d172789f06886806bc55"
	data, err := readFile(name, int64(len(signature)))
	return err == nil && string(data) == signature
}
