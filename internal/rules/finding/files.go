package finding

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/words"
)

// A reason lists its files in at most mostLines lines. If there are more files, up to mostSums of those lines sum up the rest.
const (
	mostLines = 20
	mostSums  = 5
)

// A Wording is what a finding calls its files.
type Wording struct {
	// Noun names one of them, such as "ignored file".
	Noun string
	// Where is put after the number of files in the message, to say where they are. It may be empty.
	Where string
}

// OfFiles returns the finding with these files as its items. It sorts and counts them,
// and writes the message, such as "2 uncommitted files: a.go, b.go".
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

// About returns the finding reduced to some of its items, as when a waiver covers the others.
// The message is rewritten only for a finding about files.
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

// rank orders the files so that a key or an edited file is not buried among many generated ones.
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

// summary counts the files, and adds what is special about them, as in "3 uncommitted files (1 deleted)".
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

// A group is the files that have the same state and extension, and lie under the same top-level directory.
type group struct {
	extension string
	state     State
	// dir is the deepest directory that contains them all.
	dir   string
	files int
}

// groupFiles sorts files into groups, and returns the largest group first.
func groupFiles(items []Item) []*group {
	var groups []*group
	found := map[[3]string]*group{}
	for _, i := range items {
		dir, name := path.Split(i.Name)
		top, _, _ := strings.Cut(dir, "/")
		key := [3]string{top, path.Ext(name), string(i.State)}
		g := found[key]
		if g == nil {
			g = &group{extension: path.Ext(name), state: i.State, dir: dir}
			groups, found[key] = append(groups, g), g
		}
		g.dir = sharedDir(g.dir, dir)
		g.files += max(1, i.Files)
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return b.files - a.files })
	return groups
}

// sumUp describes many files in a few lines, one for each of the largest groups: "and 40 more new .png files under docs/img/".
func sumUp(items []Item) []string {
	var sums []string
	groups, left := groupFiles(items), countFiles(items)
	for i, g := range groups {
		if i == mostSums-1 && len(groups) > mostSums {
			return append(sums, "and "+words.Count(left, "other file"))
		}
		kind := strings.Join(strings.Fields("more "+string(g.state)+" "+words.Name(g.extension)+" file"), " ")
		where := " at the top"
		if g.dir != "" {
			where = " under " + words.Name(g.dir)
		}
		sums = append(sums, "and "+words.Count(g.files, kind)+where)
		left -= g.files
	}
	return sums
}

// sharedDir returns the deepest directory that contains both a and b: "src/" for "src/api/" and "src/app/".
func sharedDir(a, b string) string {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	return a[:strings.LastIndexByte(a[:same], '/')+1]
}
