package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/converge-gate/converge-gate/internal/disk"
	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/probe"
)

// explore lists each directory of Input as a heading followed by its entries.
// The heading is [listing.Opened] or [listing.Cache]. A directory with a .git, a
// junction and one that cannot be read have a heading of their own and no entries.
// The first of Args says how far to go:
//
//	peek      the heading alone
//	top       the directory alone
//	matching  the directory alone, even with a .git, and only the entries that match the other Args
//	all       also each directory under it, after its parent, but none under one with an entry named in the other Args
//	dirs      as all, with no entries but directories
func explore(ctx context.Context, q probe.Question, out *listing.Writer) error {
	args := q.Args.Items()
	if len(args) == 0 {
		return errors.New("the question does not say how far to go")
	}
	for _, rel := range probe.List(q.Input).Items() {
		e := explorer{root: q.Path, depth: args[0], names: args[1:], out: out}
		if err := e.start(ctx, rel); err != nil {
			return err
		}
	}
	return ctx.Err()
}

type explorer struct {
	root, depth string
	names       []string
	out         *listing.Writer
	seen        int
}

func (e *explorer) start(ctx context.Context, rel string) error {
	full := paths.Join(e.root, rel)
	kind, err := lstat(full)
	switch {
	case err != nil:
		e.out.Deny(rel, err)
	case kind == listing.Link:
		e.out.Add(listing.Junction, rel)
	case kind != listing.Dir:
		e.out.Deny(rel, vanished(full))
	case e.depth == "peek":
		peek(full, rel, listing.Opened, e.out)
	default:
		return e.dir(ctx, rel)
	}
	return nil
}

func (e *explorer) dir(ctx context.Context, rel string) error {
	full := paths.Join(e.root, rel)
	list, err := readDir(full)
	switch {
	case err != nil:
		e.out.Deny(rel, err)
		return nil
	case has(list, ".git") && e.depth != "matching":
		e.out.Add(listing.Repo, rel)
		return nil
	case has(list, "CACHEDIR.TAG") && cacheTag(full+"/CACHEDIR.TAG"):
		e.out.Add(listing.Cache, rel)
	default:
		e.out.Add(listing.Opened, rel)
	}
	e.seen += len(list)
	if err := withinLimits(e.seen, e.out); err != nil {
		return err
	}
	var subdirs []string
	for _, entry := range list {
		kind := entryKind(full, entry)
		if !e.shows(entry, kind) {
			continue
		}
		child := join(rel, nameOf(entry))
		e.out.Add(kind, child)
		if kind == listing.Dir {
			subdirs = append(subdirs, child)
		}
	}
	if e.depth == "top" || e.depth == "matching" || slices.ContainsFunc(e.names, func(name string) bool { return has(list, name) }) {
		return nil
	}
	for _, child := range subdirs {
		if err := e.dir(ctx, child); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (e *explorer) shows(entry fs.DirEntry, kind listing.Kind) bool {
	switch e.depth {
	case "dirs":
		return kind == listing.Dir
	case "matching":
		return slices.ContainsFunc(e.names, func(pattern string) bool {
			matched, _ := path.Match(pattern, entry.Name()) // a bad pattern matches nothing
			return matched
		})
	}
	return true
}

// readDir lists a directory that was seen a moment ago. If it has gone, that is an error and not an empty list:
// its files may have moved to a place that the walk has already passed.
func readDir(name string) ([]fs.DirEntry, error) {
	list, err := os.ReadDir(name)
	if disk.Missing(err) {
		return nil, vanished(name)
	}
	return list, err
}

func vanished(dir string) error {
	return errors.New(dir + " vanished while the gate was reading, so run it again")
}
