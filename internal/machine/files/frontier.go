package files

import (
	"context"
	"path"
	"runtime"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/probe"
)

// frontier finds what status cannot show: a .git inside a tracked directory,
// and a directory that git takes for empty because it holds only a broken .git.
func frontier(ctx context.Context, q probe.Question, out *listing.Writer) error {
	tracked, children := map[string]bool{}, map[string][]string{}
	for _, dir := range probe.List(q.Input).Items() {
		tracked[spelling(dir)], children[path.Dir(dir)] = true, append(children[path.Dir(dir)], dir)
	}
	counter := openLinkCounter(q.Path)
	defer counter.close()
	for queue := []string{"."}; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		rel := queue[0]
		if counter.holdsOnly(rel, children[rel]) {
			queue = append(queue, children[rel]...)
			continue
		}
		dir := q.Path + "/" + rel
		list, err := readDir(dir)
		if err != nil {
			out.Deny(rel, err)
		}
		for _, entry := range list {
			switch name := nameOf(entry); {
			case name == ".git" && rel != ".":
				out.Add(listing.Repo, rel)
			case name == ".git" || entryKind(dir, entry) != listing.Dir:
			case tracked[spelling(join(rel, name))]:
				queue = append(queue, join(rel, name))
			default:
				out.Add(listing.Dir, join(rel, name))
			}
		}
	}
	return ctx.Err()
}

// spelling ignores case where the file system usually does, so that a tracked
// directory is known whichever way it is spelled on disk.
func spelling(name string) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return strings.ToLower(name)
	}
	return name
}
