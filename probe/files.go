package probe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/user"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
)

// A fileOp writes its findings to out. An error voids the whole answer.
type fileOp func(ctx context.Context, q Question, out *listing.Writer) error

// look abandons a probe that outlives ctx: a read from a dead mount cannot be interrupted.
func look(ctx context.Context, q Question) (string, error) {
	op, ok := fileTable[q.Op]
	if !ok {
		return "", fmt.Errorf("unknown question %q", q.Op)
	}
	var out listing.Writer
	done := make(chan error, 1)
	go func() { done <- op(ctx, q, &out) }()
	select {
	case err := <-done:
		if err != nil {
			return "", err
		}
		return out.End(), nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func kindOf(name string, mode fs.FileMode) listing.Kind {
	switch {
	case mode&fs.ModeSymlink != 0, mode&fs.ModeIrregular != 0 && junction(name):
		return listing.Link
	case mode.IsDir():
		return listing.Dir
	case mode&fs.ModeNamedPipe != 0:
		return listing.Pipe
	case mode&(fs.ModeSocket|fs.ModeDevice) != 0:
		return listing.Special
	}
	return listing.File
}

// junction tells a Windows junction from the other irregular files, such as a
// cloud placeholder, which do hold bytes.
func junction(name string) bool {
	_, err := os.Readlink(name)
	return err == nil
}

func lstat(name string) (listing.Kind, error) {
	info, err := os.Lstat(name)
	switch {
	case missing(err):
		return listing.Absent, nil
	case err != nil:
		return listing.Denied, err
	}
	return kindOf(name, info.Mode()), nil
}

// A rooted looks up relative paths without passing through a symlink.
type rooted struct {
	root string
	dirs map[string]listing.Kind
}

func under(root string) rooted { return rooted{root, map[string]listing.Kind{".": listing.Dir}} }

func (r rooted) kind(rel string) (listing.Kind, error) {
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

// openFile opens a regular file. It neither follows a symlink nor waits on a FIFO.
func openFile(name string) (*os.File, int64, error) {
	f, info, err := openRegular(name)
	if err != nil {
		return nil, 0, err
	}
	return f, info.Size(), nil
}

// openRegular is [openFile] with all that is known of the file.
func openRegular(name string) (*os.File, fs.FileInfo, error) {
	f, err := os.OpenFile(name, os.O_RDONLY|openFlags, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := f.Stat()
	if err == nil && kindOf(name, info.Mode()) != listing.File {
		err = fmt.Errorf("%s is not a regular file", name)
	}
	if err != nil {
		f.Close()
		return nil, nil, err
	}
	return f, info, nil
}

// readFile reads a regular file, or its first most bytes.
func readFile(name string, most int64) ([]byte, error) { return readInto(nil, name, most) }

func readInto(buffer []byte, name string, most int64) ([]byte, error) {
	f, size, err := openFile(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data := slices.Grow(buffer[:0], int(min(size, most)))[:min(size, most)]
	_, err = io.ReadFull(f, data)
	return data, err
}

func kinds(ctx context.Context, q Question, out *listing.Writer) error {
	tree := under(q.Path)
	for _, rel := range List(q.Input).Items() {
		if kind, err := tree.kind(rel); err != nil {
			out.Deny(rel, err)
		} else {
			out.Add(kind, "")
		}
	}
	return ctx.Err()
}

func resolve(_ context.Context, q Question, out *listing.Writer) error {
	known := map[string]string{}
	for _, name := range List(q.Input).Items() {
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
		if parent := strings.TrimRight(dir, "/"); missing(err) && strings.Contains(parent, "/") {
			resolved, err = realPath(parent, known)
		} else if missing(err) {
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
func entries(_ context.Context, q Question, out *listing.Writer) error {
	info, err := os.Stat(q.Path)
	if missing(err) {
		return nil
	} else if err != nil {
		return err
	}
	list, err := os.ReadDir(q.Path)
	if err != nil {
		return err
	}
	add := func(name string, info fs.FileInfo) {
		out.Add(kindOf(q.Path+"/"+name, info.Mode()), strconv.FormatInt(info.ModTime().Unix(), 10)+" "+name)
	}
	add(".", info)
	for _, entry := range list {
		switch info, err := entry.Info(); {
		case err == nil:
			add(entry.Name(), info)
		case !missing(err):
			return err
		}
	}
	return nil
}

// readable names the files of git's own that may be read whole.
var readable = []string{".git", "gitdir", "commondir", "locked", "HEAD", "FETCH_HEAD", "alternates", "autostash", "stash", "shallow"}

func read(_ context.Context, q Question, out *listing.Writer) error {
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
		most = MaxAnswer
		if info, err := os.Lstat(q.Path); err == nil && info.Size() > most {
			return errTooLarge
		}
	}
	data, err := readFile(q.Path, most)
	text := string(data)
	switch {
	case name == ".git":
		// Anything but a gitfile is a working file that happens to have the name.
		if !strings.HasPrefix(text, "gitdir: ") || strings.Contains(strings.TrimRight(text, "\r\n"), "\n") {
			text = redacted
		}
	case name == "locked", name == "FETCH_HEAD", name == "stash", strings.HasSuffix(q.Path, "/logs/HEAD"):
		if int64(len(text)) == most { // a line cut short could hide a credential from redaction
			text = text[:strings.LastIndexByte(text, '\n')+1]
		}
		text = redact(text)
	}
	out.Add(kind, text)
	return err
}

func clock(_ context.Context, _ Question, out *listing.Writer) error {
	out.Add(listing.Value, strconv.FormatInt(time.Now().Unix(), 10))
	return nil
}
