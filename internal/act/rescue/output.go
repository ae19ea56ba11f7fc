package rescue

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

// A UsageError says why the output directory was refused.
type UsageError string

func (e UsageError) Error() string { return string(e) }

// unfinished holds everything until the last bundle is verified, so that a
// rescue that was killed cannot be taken for a whole one.
const unfinished = "unfinished"

// checkOutput returns the real path of out, if a rescue may be written there. It must lie in none of the tops.
func checkOutput(out string, tops []string) (string, error) {
	if out == "" {
		return "", UsageError("a rescue needs an output directory: name one with --out")
	}
	dir, err := filepath.Abs(out)
	if err != nil {
		return "", err
	}
	dir = destination(filepath.ToSlash(dir))
	refuse := func(why string) (string, error) {
		return "", UsageError("the output directory " + words.Name(out) + " " + why)
	}
	if top := holder(tops, dir); top != "" {
		return refuse("is inside " + words.Name(top) + ", which is being rescued: name one outside it")
	}
	entries, err := os.ReadDir(dir)
	switch {
	case slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == NoteFile }):
		return refuse("holds an earlier rescue, which is never overwritten: name a new one")
	case len(entries) > 0:
		return refuse("is not empty: name a new one")
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return refuse("cannot be used: " + err.Error())
	}
	return dir, nil
}

// destination returns where a directory would be made, given the symlinks above it.
func destination(dir string) string {
	for above := range paths.Upward(dir) {
		if target, err := filepath.EvalSymlinks(above); err == nil {
			return paths.Clean(filepath.ToSlash(target) + dir[len(above):])
		}
	}
	return dir
}

// directoriesOf returns the git directory and the worktrees of a checkout.
func directoriesOf(r report.Report) []string {
	tops := []string{r.Repository.Path, r.Repository.CommonDir}
	for _, s := range r.Sites {
		for _, p := range []*string{s.Directory, s.RecordedPath} {
			if p != nil {
				tops = append(tops, *p)
			}
		}
	}
	return tops
}

// holder returns the one of the tops that dir lies in, or "".
func holder(tops []string, dir string) string {
	// A bind mount, or a file system that ignores case, gives a directory more names than one.
	var above []fs.FileInfo
	for p := range paths.Upward(dir) {
		if info, err := os.Stat(p); err == nil {
			above = append(above, info)
		}
	}
	for _, top := range tops {
		info, err := os.Stat(top)
		if top != "" && paths.Within(top, dir) || err == nil && slices.ContainsFunc(above, func(a fs.FileInfo) bool { return os.SameFile(a, info) }) {
			return top
		}
	}
	return ""
}

// An output is a directory that this rescue has to itself.
type output struct {
	dir     string
	created bool
	// entries are the names to publish, and published counts those that were.
	entries   []string
	published int
}

func claimOutput(dir string) (*output, error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return nil, err
	}
	// Private, since it may hold files that only their owner could read.
	o := &output{dir: dir, created: os.Mkdir(dir, 0o700) == nil}
	if err := os.Mkdir(o.path(""), 0o700); err != nil {
		return nil, fmt.Errorf("making the output directory: %w", err)
	}
	// Another rescue may have come and gone since the directory was checked.
	if entries, err := os.ReadDir(dir); err != nil || len(entries) != 1 {
		return o, errors.Join(UsageError("something else is writing to "+words.Name(dir)), err)
	}
	return o, nil
}

func (o *output) path(name string) string { return filepath.Join(o.dir, unfinished, name) }

// write makes a file whose bytes are on the disk when it returns. Name may have slashes.
func (o *output) write(name string, fill func(*os.File) error) error {
	if err := os.MkdirAll(filepath.Dir(o.path(name)), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(o.path(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err = fill(f); err == nil {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return nil
}

// keep marks an entry as part of the rescue.
func (o *output) keep(name string) { o.entries = append(o.entries, name) }

// publish moves the note last: a directory that has it has everything.
func (o *output) publish() error {
	o.keep(NoteFile)
	for _, name := range o.entries {
		if err := os.Rename(o.path(name), filepath.Join(o.dir, name)); err != nil {
			return err
		}
		o.published++
	}
	_ = os.RemoveAll(o.path("")) // what is left there is no reason to give up a whole rescue
	return nil
}

// abandon removes what this rescue wrote, and nothing else.
func (o *output) abandon() error {
	if o == nil {
		return nil
	}
	err := os.RemoveAll(o.path(""))
	for _, name := range o.entries[:o.published] {
		err = errors.Join(err, os.RemoveAll(filepath.Join(o.dir, name)))
	}
	if o.created {
		_ = os.Remove(o.dir) // it stays if something else has written to it
	}
	return err
}
