package files

import (
	"context"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/converge-gate/converge-gate/internal/disk"
	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/probe"
)

// measure counts each file toward the innermost directory of Input that holds
// it. It answers with each directory's latest change, in order, and then with
// "bytes i j …": the size of the files found in exactly those directories. A
// hard link counts once, so any set of directories can be added up exactly.
func measure(ctx context.Context, q probe.Question, out *listing.Writer) error {
	dirs := probe.List(q.Input).Items()
	m := measurer{roots: map[string]bool{}, links: map[fileID]*linked{}}
	for _, dir := range dirs {
		m.roots[dir] = true
	}
	tallies := make([]tally, len(dirs))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, dir := range dirs {
		tallies[i].owner = i
		group.Go(func() error { return m.add(ctx, dir, &tallies[i]) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	sizes := map[string]int64{}
	for i, t := range tallies {
		if t.denied != nil {
			out.Deny(strconv.FormatInt(t.newest, 10), t.denied)
		} else {
			out.Add(listing.Dir, strconv.FormatInt(t.newest, 10))
		}
		sizes[" "+strconv.Itoa(i)] += t.bytes
	}
	for _, file := range m.links {
		owners := ""
		for _, i := range slices.Sorted(slices.Values(file.owners)) {
			owners += " " + strconv.Itoa(i)
		}
		sizes[owners] += file.size
	}
	for _, owners := range slices.Sorted(maps.Keys(sizes)) {
		out.Add(listing.Value, fmt.Sprint(sizes[owners], owners))
	}
	return nil
}

type fileID struct{ device, inode uint64 }

type linked struct {
	size   int64
	owners []int
}

type tally struct {
	owner, entries int
	bytes, newest  int64
	denied         error
}

type measurer struct {
	roots map[string]bool
	mu    sync.Mutex
	links map[fileID]*linked
}

func (m *measurer) add(ctx context.Context, name string, t *tally) error {
	t.entries++
	if t.entries > maxEntries {
		return errManyEntries
	}
	info, err := os.Lstat(name)
	if err != nil {
		t.deny(err)
		return nil
	}
	t.newest = max(t.newest, info.ModTime().Unix())
	if disk.KindOf(name, info.Mode()) != listing.Dir {
		if id, shared := hardLink(info); shared {
			m.share(id, info.Size(), t.owner)
		} else {
			t.bytes += info.Size()
		}
		return nil
	}
	list, err := os.ReadDir(name)
	t.deny(err)
	for _, entry := range list {
		if child := name + "/" + entry.Name(); !m.roots[child] {
			if err := m.add(ctx, child, t); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (t *tally) deny(err error) {
	if t.denied == nil && !disk.Missing(err) {
		t.denied = err
	}
}

func (m *measurer) share(id fileID, size int64, owner int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.links[id] == nil {
		m.links[id] = &linked{size: size}
	}
	if file := m.links[id]; !slices.Contains(file.owners, owner) {
		file.owners = append(file.owners, owner)
	}
}
