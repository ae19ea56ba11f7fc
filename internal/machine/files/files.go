package files

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/disk"
	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/machine/limit"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/secret"
	"github.com/converge-gate/converge-gate/probe"
)

func lstat(name string) (listing.Kind, error) {
	info, err := os.Lstat(name)
	switch {
	case disk.Missing(err):
		return listing.Absent, nil
	case err != nil:
		return listing.Denied, err
	}
	return disk.KindOf(name, info.Mode()), nil
}

// A subtree looks up relative paths under a root without passing through a symlink.
type subtree struct {
	root string
	dirs map[string]listing.Kind
}

func under(root string) subtree { return subtree{root, map[string]listing.Kind{".": listing.Dir}} }

func (r subtree) kind(rel string) (listing.Kind, error) {
	dir := path.Dir(rel)
	if dir == "/" {
		return listing.Absent, nil
	}
	parent, known := r.dirs[dir]
	if !known {
		var err error
		if parent, err = r.kind(dir); err != nil {
			return parent, err
		}
		r.dirs[dir] = parent
	}
	if parent != listing.Dir {
		return listing.Absent, nil
	}
	return lstat(paths.Join(r.root, rel))
}

func kinds(ctx context.Context, q probe.Question, out *listing.Writer) error {
	tree := under(q.Path)
	for _, rel := range probe.List(q.Input).Items() {
		if kind, err := tree.kind(rel); err != nil {
			out.Deny(rel, err)
		} else {
			out.Add(kind, "")
		}
	}
	return ctx.Err()
}

func resolve(_ context.Context, q probe.Question, out *listing.Writer) error {
	known := map[string]string{}
	for _, name := range probe.List(q.Input).Items() {
		resolved, err := realPath(expandHome(name), known)
		kind := listing.Denied
		if err == nil {
			kind, err = lstat(resolved)
		}
		if err != nil {
			out.Deny(name, err)
		} else {
			out.Add(kind, resolved)
		}
	}
	return nil
}

// expandHome reads a leading ~ or ~user as git does in a remote's path.
func expandHome(name string) string {
	first, rest, _ := strings.Cut(name, "/")
	login, ok := strings.CutPrefix(first, "~")
	if !ok {
		return name
	}
	home, _ := os.UserHomeDir()
	if login != "" {
		home = "/" + first
		if u, err := user.Lookup(login); err == nil {
			home = u.HomeDir
		}
	}
	return filepath.ToSlash(home) + "/" + rest
}

// realPath resolves the symlinks in the directories of name, as far as they exist.
func realPath(name string, known map[string]string) (string, error) {
	dir, base := path.Split(name)
	resolved, ok := known[dir]
	if !ok {
		var err error
		resolved, err = finalPath(dir)
		if parent := strings.TrimRight(dir, "/"); disk.Missing(err) && strings.Contains(parent, "/") {
			resolved, err = realPath(parent, known)
		} else if disk.Missing(err) {
			resolved, err = dir, nil
		}
		if err != nil {
			return "", err
		}
		known[dir] = resolved
	}
	return filepath.ToSlash(filepath.Join(resolved, base)), nil
}

// entries gives each entry as its time and name, after the directory itself as ".".
func entries(_ context.Context, q probe.Question, out *listing.Writer) error {
	info, err := os.Stat(q.Path)
	if disk.Missing(err) {
		return nil
	} else if err != nil {
		return err
	}
	list, err := os.ReadDir(q.Path)
	if err != nil {
		return err
	}
	add := func(name string, info fs.FileInfo) {
		out.Add(disk.KindOf(q.Path+"/"+name, info.Mode()), strconv.FormatInt(info.ModTime().Unix(), 10)+" "+name)
	}
	add(".", info)
	for _, entry := range list {
		switch info, err := entry.Info(); {
		case err == nil:
			add(entry.Name(), info)
		case !disk.Missing(err):
			return err
		}
	}
	return nil
}

// readable names the files of git's own that may be read whole.
var readable = []string{".git", "gitdir", "commondir", "locked", "HEAD", "FETCH_HEAD", "alternates", "autostash", "head-name", "stash", "shallow"}

func read(_ context.Context, q probe.Question, out *listing.Writer) error {
	name := path.Base(q.Path)
	if !slices.Contains(readable, name) {
		return fmt.Errorf("%s is not one of git's own files", name)
	}
	kind, err := lstat(q.Path)
	if err != nil || kind != listing.File {
		out.Add(kind, "")
		return err
	}
	most := int64(64 << 10)
	if name == "FETCH_HEAD" {
		most = probe.MaxAnswer
		if info, err := os.Lstat(q.Path); err == nil && info.Size() > most {
			return limit.ErrTooLarge
		}
	}
	data, err := disk.ReadFile(q.Path, most)
	if name == "FETCH_HEAD" && q.Args != "" {
		data = withoutOtherBranches(data, q.Args.Items())
	}
	text := string(data)
	switch {
	case name == ".git":
		// Anything but a gitfile is a working file that happens to have the name.
		if !strings.HasPrefix(text, "gitdir: ") || strings.Contains(strings.TrimRight(text, "\r\n"), "\n") {
			text = secret.Marker
		}
	case name == "locked", name == "FETCH_HEAD", name == "stash", strings.HasSuffix(q.Path, "/logs/HEAD"):
		if int64(len(text)) == most { // a line cut short could hide a credential from redaction
			text = text[:strings.LastIndexByte(text, '\n')+1]
		}
		text = secret.Redact(text)
	}
	out.Add(kind, text)
	return err
}

func clock(_ context.Context, _ probe.Question, out *listing.Writer) error {
	out.Add(listing.Value, strconv.FormatInt(time.Now().Unix(), 10))
	return nil
}
