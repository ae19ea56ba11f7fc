package clean

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/converge-gate/converge-gate/internal/act/trash"
	"github.com/converge-gate/converge-gate/internal/disk"
	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/rules/plan"
)

// A look sums up a directory: every name in it, and the size and times of each file outside the disposable
// directories, whose files are judged after the move. Two looks are compared with each other and never with a clock, which may be another machine's.
type look struct {
	sum string
	err error
}

// looks are by the directory's path before it moved.
type looks map[string]look

var errChanged = errors.New("it changed while clean was running")

// sharedIndex matches a file that is named after its content, and that git touches whenever it reads it.
var sharedIndex = lazy.Regexp(`^sharedindex\.[0-9a-f]{40,64}$`)

func (j *Job) lookAtAll(ctx context.Context) looks {
	all := looks{}
	var mu sync.Mutex
	group := j.workers()
	add := func(dir string, output, without []string) {
		group.Go(func() error {
			found := lookAt(ctx, dir, output, without)
			mu.Lock()
			defer mu.Unlock()
			all[dir] = found
			return nil
		})
	}
	for _, w := range j.removals() {
		if w.Admin != "" {
			add(w.Admin, nil, nil)
		}
		if len(w.Record.Trees) > 0 {
			// Skip the nested worktrees that the plan removes, since they will be gone by the second look. If one is still
			// there, the second look differs.
			add(w.OwnDir(), w.outputDirs(), w.Nested)
		}
	}
	_ = group.Wait() // each look has its own error
	return all
}

// outputDirs returns the disposable directories, by their paths from the directory that is moved.
func (w removal) outputDirs() (dirs []string) {
	if w.kind == plan.ArtifactKind {
		return []string{"."}
	}
	for _, output := range w.Output {
		dirs = append(dirs, output.Dir)
	}
	return dirs
}

func (j *Job) workers() *errgroup.Group {
	group := &errgroup.Group{}
	group.SetLimit(cmp.Or(j.options.Reading.Jobs, runtime.GOMAXPROCS(0)+1))
	return group
}

// failure says why one of the directories could not be looked at.
func (l looks) failure(w removal) error { return cmp.Or(l[w.Admin].err, l[w.OwnDir()].err) }

// same returns an error if a directory has changed since its look was taken. It may have been moved since.
func (l looks) same(ctx context.Context, was, is string, output []string) error {
	before, after := l[was], lookAt(ctx, is, output, nil)
	if err := cmp.Or(before.err, after.err); err != nil {
		return err
	}
	if before.sum != after.sum {
		return errChanged
	}
	return nil
}

func lookAt(ctx context.Context, dir string, output, without []string) look {
	info, err := os.Lstat(dir)
	if err != nil {
		return look{err: err}
	}
	if !info.IsDir() {
		return look{err: fmt.Errorf("%s is not a directory", dir)}
	}
	// A mount would move along with the directory.
	mounts, err := trash.Mounts(dir)
	if err != nil {
		return look{err: err}
	}
	if len(mounts) > 0 {
		return look{err: fmt.Errorf("%s is a mount point", mounts[0])}
	}
	l := looker{top: dir, output: output, without: without, sum: sha256.New()}
	err = l.dir(ctx, ".", false)
	return look{string(l.sum.Sum(nil)), err}
}

type looker struct {
	top     string
	output  []string
	without []string
	sum     hash.Hash
}

func (l looker) dir(ctx context.Context, rel string, parentInOutput bool) error {
	entries, err := os.ReadDir(l.top + "/" + rel)
	if err != nil {
		return err
	}
	inOutput := parentInOutput || slices.Contains(l.output, rel)
	for _, entry := range entries {
		child := trash.Below(rel, entry.Name())
		if slices.ContainsFunc(l.without, func(name string) bool { return l.isSame(name, child) }) {
			continue
		}
		_, _ = io.WriteString(l.sum, child+"\x00"+entry.Type().String()) // a hash takes all
		switch {
		case entry.IsDir():
			err = l.dir(ctx, child, inOutput)
		case !inOutput && !sharedIndex().MatchString(entry.Name()):
			err = describeFile(l.sum, l.top+"/"+child)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// isSame reports whether a path from the plan names the one that the disk lists, perhaps in another spelling.
func (l looker) isSame(planned, listed string) bool {
	return planned == listed || disk.Folded(planned) == disk.Folded(listed) && disk.SameEntry(l.top+"/"+planned, l.top+"/"+listed)
}
