package finding

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/words"
)

// A reason lists at most this many lines, of which the last few may sum up the rest.
const (
	mostLines = 20
	mostSums  = 5
)

// A Wording is what a finding calls its files.
type Wording struct {
	// Noun names one of them, such as "ignored file".
	Noun string
	// Where follows their number in the message, if they need placing.
	Where string
}

// OfFiles returns the finding with a list of files: their number, their order, and the message that names them.
func (f Finding) OfFiles(wording Wording, items []Item) Finding {
	f.wording, f.All = wording, slices.Clone(items)
	slices.SortStableFunc(f.All, func(a, b Item) int { return cmp.Or(a.rank()-b.rank(), strings.Compare(a.Name, b.Name)) })
	f.Count = countFiles(f.All)
	f.Items = lines(f.All)
	f.Summary = summary(wording.Noun, f.All)
	names := make([]string, len(f.All))
	for i, item := range f.All {
		names[i] = item.Name
	}
	f.sentence = f.Summary + wording.Where + ": " + words.Some(names)
	f.Message = f.sentence
	return f
}

// About restates a finding for some of its items. One that is not about files keeps its words.
func (f Finding) About(items []Item) Finding {
	if f.sentence == "" || len(items) == 0 {
		f.All = items
		return f
	}
	part := f.OfFiles(f.wording, items)
	// The message may have gained a preface since, such as the submodule's name.
	part.Message = strings.Replace(f.Message, f.sentence, part.sentence, 1)
	return part
}

// SumsUp reports whether the last of the reason's Items sum up the files that did not fit.
func (f Finding) SumsUp() bool { return f.sentence != "" && len(f.All) > mostLines }

// Line returns the item as one printable line of a list.
func (i Item) Line() string {
	var facts []string
	switch {
	case i.Files > 1:
		facts = append(facts, words.Count(i.Files, strings.TrimSpace(string(i.State)+" file")))
	case i.State != "":
		facts = append(facts, string(i.State))
	}
	if i.Note != "" {
		facts = append(facts, i.Note)
	}
	if len(facts) == 0 {
		return words.Name(i.Name)
	}
	return words.Name(i.Name) + " (" + strings.Join(facts, ", ") + ")"
}

// rank puts first what a reader must not miss among many generated files.
func (i Item) rank() int {
	switch {
	case i.Precious:
		return 0
	case i.State == Modified:
		return 1
	case i.State == New && i.Tracked:
		return 2
	case i.State == Deleted:
		return 3
	}
	return 4
}

func countFiles(items []Item) int {
	n := 0
	for _, i := range items {
		n += max(1, i.Files)
	}
	return n
}

// summary says how many files there are, and what sets them apart from edited ones.
func summary(noun string, items []Item) string {
	deleted, note := 0, items[0].Note
	for _, i := range items {
		if i.State == Deleted {
			deleted++
		}
		if i.Note != note || i.State != Modified {
			note = ""
		}
	}
	count := words.Count(countFiles(items), noun)
	switch {
	case deleted == len(items):
		return count + " (deleted)"
	case deleted > 0:
		return count + " (" + strconv.Itoa(deleted) + " deleted)"
	case note != "":
		return count + " (" + note + ")"
	}
	return count
}

func lines(items []Item) []string {
	named, sums := items, []string(nil)
	if len(items) > mostLines {
		named, sums = items[:mostLines-mostSums], sumUp(items[mostLines-mostSums:])
	}
	var all []string
	for _, i := range named {
		all = append(all, i.Line())
	}
	return append(all, sums...)
}

// A heap is the files of one state and extension under one directory at the top of the tree.
type heap struct {
	extension string
	state     State
	// dir is the deepest directory that holds them all.
	dir   string
	files int
}

// heapsOf returns the largest heap first.
func heapsOf(items []Item) []*heap {
	var heaps []*heap
	found := map[[3]string]*heap{}
	for _, i := range items {
		dir, name := path.Split(i.Name)
		top, _, _ := strings.Cut(dir, "/")
		key := [3]string{top, path.Ext(name), string(i.State)}
		h := found[key]
		if h == nil {
			h = &heap{extension: path.Ext(name), state: i.State, dir: dir}
			heaps, found[key] = append(heaps, h), h
		}
		h.dir = sharedDir(h.dir, dir)
		h.files += max(1, i.Files)
	}
	slices.SortStableFunc(heaps, func(a, b *heap) int { return b.files - a.files })
	return heaps
}

// sumUp describes files by their largest heaps.
func sumUp(items []Item) []string {
	var sums []string
	heaps, left := heapsOf(items), countFiles(items)
	for i, h := range heaps {
		if i == mostSums-1 && len(heaps) > mostSums {
			return append(sums, "and "+words.Count(left, "other file"))
		}
		kind := strings.Join(strings.Fields("more "+string(h.state)+" "+words.Name(h.extension)+" file"), " ")
		where := " at the top"
		if h.dir != "" {
			where = " under " + words.Name(h.dir)
		}
		sums = append(sums, "and "+words.Count(h.files, kind)+where)
		left -= h.files
	}
	return sums
}

// sharedDir returns the deepest directory that holds two others. Each ends in a slash.
func sharedDir(a, b string) string {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	return a[:strings.LastIndexByte(a[:same], '/')+1]
}
