package files

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/disk"
	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/probe"
)

// A leads answers with two records for each directory that something leads into:
// the directory, and the first thing found that does.
type leads struct {
	out  *listing.Writer
	open map[string]bool
}

func newLeads(q probe.Question, out *listing.Writer) leads {
	l := leads{out, map[string]bool{}}
	for _, dir := range probe.List(q.Input).Items() {
		l.open[dir] = true
	}
	return l
}

func (l leads) add(dir, from string) {
	delete(l.open, dir)
	l.out.Add(listing.Dir, dir)
	l.out.Add(listing.Link, from)
}

// follow resolves a path one name at a time, since a directory that it only
// passes through is needed too. A directory that holds the path itself does not count.
func (l leads) follow(name string) {
	const mostLinks = 40
	rest := strings.Split(paths.Unrooted(name), "/")
	at := strings.TrimSuffix(name, paths.Unrooted(name))
	for followed := 0; len(rest) > 0 && followed <= mostLinks; {
		next := paths.Join(at, rest[0])
		rest = rest[1:]
		if l.open[next] && (len(rest) == 0 || rest[0] != "..") && !paths.Within(next, name) {
			l.add(next, name)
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

// links passes over a directory that it cannot read: a link that is left dangling loses no work.
func links(ctx context.Context, q probe.Question, out *listing.Writer) error {
	l, skipped := newLeads(q, out), q.Args.Items()
	var search func(dir string)
	search = func(dir string) {
		list, _ := os.ReadDir(dir)
		for _, entry := range list {
			switch name := paths.From(dir, entry.Name()); entryKind(dir, entry) {
			case listing.Link:
				l.follow(name)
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

// mentions records no text, since a hook can hold a token.
func mentions(_ context.Context, q probe.Question, out *listing.Writer) error {
	l, top := newLeads(q, out), paths.Clean(expandHome(q.Path))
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
		l.follow(file)
		text := ""
		if resolved, err := filepath.EvalSymlinks(file); err == nil {
			data, _ := disk.ReadFile(resolved, 1<<20) // a directory, or a file that git could not run either
			text = strings.ReplaceAll(string(data), `\`, "/")
		}
		for _, dir := range probe.List(q.Input).Items() {
			if l.open[dir] && (paths.Within(dir, file) || namesDir(text, dir)) {
				l.add(dir, file)
			}
		}
	}
	return nil
}

var goesOn = regexp.MustCompile(`^[\w.-]`)

func namesDir(text, dir string) bool {
	return slices.ContainsFunc(strings.Split(text, dir)[1:], func(rest string) bool { return !goesOn.MatchString(rest) })
}
