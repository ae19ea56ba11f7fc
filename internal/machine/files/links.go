package files

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/disk"
	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/probe"
)

// dependencies answers which of the directories in Input something depends on. It writes two records for each: the
// directory, and the first symlink or file that was found to need it.
type dependencies struct {
	out    *listing.Writer
	unseen map[string]bool
}

func newDependencies(q probe.Question, out *listing.Writer) dependencies {
	deps := dependencies{out, map[string]bool{}}
	for _, dir := range probe.List(q.Input).Items() {
		deps.unseen[dir] = true
	}
	return deps
}

func (deps dependencies) add(dir, from string) {
	delete(deps.unseen, dir)
	deps.out.Add(listing.Dir, dir)
	deps.out.Add(listing.Link, from)
}

// follow resolves a path one name at a time, since a symlink also needs the directories that it only passes
// through. A directory that contains the path itself does not count.
func (deps dependencies) follow(name string) {
	const mostLinks = 40
	rest := strings.Split(paths.Unrooted(name), "/")
	at := strings.TrimSuffix(name, paths.Unrooted(name))
	for followed := 0; len(rest) > 0 && followed <= mostLinks; {
		next := paths.Join(at, rest[0])
		rest = rest[1:]
		if deps.unseen[next] && (len(rest) == 0 || rest[0] != "..") && !paths.Within(next, name) {
			deps.add(next, name)
		}
		target, err := os.Readlink(next)
		if err != nil {
			at = next
			continue
		}
		followed++
		target = filepath.ToSlash(target)
		if paths.IsAbs(target) {
			at = strings.TrimSuffix(target, paths.Unrooted(target))
		}
		rest = append(strings.Split(paths.Unrooted(target), "/"), rest...)
	}
}

// links follows every symlink under Path. It skips a directory that it cannot read, since a link that is left
// dangling loses no work.
func links(ctx context.Context, q probe.Question, out *listing.Writer) error {
	deps, skipped := newDependencies(q, out), q.Args.Items()
	var search func(dir string)
	search = func(dir string) {
		list, _ := os.ReadDir(dir)
		for _, entry := range list {
			switch name := paths.From(dir, entry.Name()); entryKind(dir, entry) {
			case listing.Link:
				deps.follow(name)
			case listing.Dir:
				if entry.Name() != ".git" && !slices.Contains(skipped, name) && ctx.Err() == nil {
					search(name)
				}
			}
		}
	}
	search(q.Path)
	return ctx.Err()
}

// mentions looks for the directories in the path and in the text of each file. It records no text, since a hook
// can hold a token.
func mentions(_ context.Context, q probe.Question, out *listing.Writer) error {
	deps, top := newDependencies(q, out), paths.Clean(expandHome(q.Path))
	files := []string{top}
	list, err := os.ReadDir(top)
	if err != nil && !disk.Missing(err) {
		return err
	}
	for _, entry := range list {
		if path.Ext(entry.Name()) != ".sample" {
			files = append(files, top+"/"+entry.Name())
		}
	}
	for _, file := range files {
		deps.follow(file)
		text := ""
		if resolved, err := filepath.EvalSymlinks(file); err == nil {
			data, _ := disk.ReadFile(resolved, 1<<20) // a directory, or a file that git could not run either
			text = strings.ReplaceAll(string(data), `\`, "/")
		}
		for _, dir := range probe.List(q.Input).Items() {
			if deps.unseen[dir] && (paths.Within(dir, file) || namesDir(text, dir)) {
				deps.add(dir, file)
			}
		}
	}
	return nil
}

var continuesName = lazy.Regexp(`^[\w.-]`)

// namesDir reports whether the text has the path. For example, "/ws/a/run" has /ws/a, and "/ws/ab" does not.
func namesDir(text, dir string) bool {
	return slices.ContainsFunc(strings.Split(text, dir)[1:], func(rest string) bool { return !continuesName().MatchString(rest) })
}
