// Package discover finds every repository under a directory, and checks them all.
//
// It looks only through package probe, and never follows a symlink.
package discover

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/converge-gate/converge-gate/internal/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
)

// Found is what lies under a directory.
type Found struct {
	// Dir is the real path of the directory.
	Dir string
	// Repositories are in path order.
	Repositories []Repository
	// Unread are the directories that could hide more. While there is one, or if
	// there is no repository, nothing can be called safe.
	Unread []Unread
}

// A Repository is one reading to make, with gate.Options Dir and Top set.
type Repository struct {
	// Dir is the real path of its main working tree, or of a bare repository. If
	// those lie outside the directory, it is that of one of its worktrees.
	Dir string
	// Worktrees are its other working trees under the directory.
	Worktrees []string
	// Stray marks a .git that is broken, leads nowhere, or is not named back by the
	// repository that it leads to.
	Stray bool
}

// Unread is a directory that could not be searched.
type Unread struct {
	// Path is a real path.
	Path  string `json:"path"`
	Cause string `json:"cause"`
}

// Repositories returns each repository under dir once, however many worktrees it
// has. Bare repositories and clones inside other checkouts count; submodules are
// left to their superproject. An error means that dir is no directory.
func Repositories(ctx context.Context, dir string) (Found, error) {
	return find(ctx, &probe.Runner{}, dir)
}

func find(ctx context.Context, asker probe.Asker, dir string) (Found, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return Found{}, err
	}
	s := &search{ctx: ctx, asker: asker}
	// The dot follows a symlink that the caller named.
	top := s.resolve(paths.From(filepath.ToSlash(abs), "."))
	switch top.Kind {
	case listing.Dir:
	case listing.Denied:
		return Found{Dir: filepath.ToSlash(abs), Unread: []Unread{{filepath.ToSlash(abs), words.Line(top.Cause)}}}, nil
	case listing.Absent:
		return Found{}, fmt.Errorf("%s does not exist, or is not a directory", words.Name(abs))
	default:
		return Found{}, fmt.Errorf("%s is not a directory", words.Name(abs))
	}
	s.walk(top.Text)
	found := Found{Dir: top.Text, Repositories: s.group()}
	found.Unread = s.unread
	slices.SortFunc(found.Unread, func(a, b Unread) int { return paths.Compare(a.Path, b.Path) })
	return found, nil
}
