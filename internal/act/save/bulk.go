package save

import (
	"fmt"
	"path"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/words"
)

const (
	// More untracked files or bytes than these, in one holding, were hardly written by hand.
	mostNewFiles = 1000
	mostNewBytes = 100 << 20
	// handful is how many new files may lie in one place and still not count as a part of such a bulk.
	handful = 20
)

// holdBulk holds back a holding's untracked files as one item if there are too many, and returns the rest.
// A few small files that lie apart are spared: of 5,000 files under gen/ and one work.py, work.py can still go.
func (b *batch) holdBulk(fresh []*candidate) []*candidate {
	if !isBulk(fresh) {
		return fresh
	}
	byPlace := map[string][]*candidate{}
	for _, c := range fresh {
		place := b.placeOf(c.name)
		byPlace[place] = append(byPlace[place], c)
	}
	var bulk, rest []*candidate
	for _, files := range byPlace {
		if len(files) <= handful && sizeOf(files) <= 1<<20 {
			rest = append(rest, files...)
		} else {
			bulk = append(bulk, files...)
		}
	}
	if isBulk(rest) || !isBulk(bulk) {
		bulk, rest = fresh, nil
	}
	why := fmt.Sprintf("%s of %s in all: the limit is 1,000 files or 100 MiB", words.Count(len(bulk), "new file"), humanize.IBytes(uint64(sizeOf(bulk))))
	under := commonDirectory(bulk) + "/"
	for _, c := range bulk {
		c.why, c.under = why, under
	}
	return rest
}

func isBulk(files []*candidate) bool {
	names := map[string]bool{} // a file may have a staged version too
	for _, c := range files {
		names[c.name] = true
	}
	return len(names) > mostNewFiles || sizeOf(files) > mostNewBytes
}

func sizeOf(files []*candidate) (size int64) {
	for _, c := range files {
		size += c.size
	}
	return size
}

// placeOf returns the outermost untracked directory around a file, or else the file's own directory.
func (b *batch) placeOf(name string) string {
	place := path.Dir(name)
	for dir := range paths.Upward(place) {
		if !b.project.Tracks(dir) {
			place = dir
		}
	}
	return place
}

// commonDirectory returns the innermost directory that has all the files, which may be ".".
func commonDirectory(files []*candidate) string {
	for dir := range paths.Upward(path.Dir(files[0].name)) {
		if !slices.ContainsFunc(files, func(c *candidate) bool { return !paths.Within(dir, c.name) }) {
			return dir
		}
	}
	return "."
}
