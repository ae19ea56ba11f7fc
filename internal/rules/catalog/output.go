package catalog

import (
	"path"
	"slices"
	"strings"
)

// An Output is a kind of directory that a command makes again. A name alone is
// never enough: each row has a marker beside the directory or inside it.
// In every pattern, one * stands for any text.
type Output struct {
	// Names are patterns for the directory's name. One with a slash names its parent too.
	Names []string
	// Beside are patterns of which one must match a file next to the directory,
	// and Inside those of which one must match an entry at its top.
	Beside, Inside []string
	// Command makes it again, when run in its parent. DIR stands for its name.
	Command string

	// Only, if set, are all the entries that may be at its top, and Never those that
	// may not. With any other there, it is somebody's project.
	Only, Never []string
	// Dependencies is set if it holds other people's files, or a tool's private
	// cache. What is irreplaceable is not looked for there.
	Dependencies bool
	// Spots are the directories under it in which irreplaceable files are known to
	// turn up. Each component is a pattern.
	Spots []string
	// Own are patterns for the files that look irreplaceable, and that the command writes itself.
	Own []string
}

// OutputsNamed returns the rows that a directory could be by its path alone, in the table's order.
func OutputsNamed(dir string) []*Output {
	name := path.Base(dir)
	withParent := path.Base(path.Dir(dir)) + "/" + name
	var rows []*Output
	for i := range outputs {
		row := &outputs[i]
		if matchesAny(row.Names, name) || slices.Contains(row.Names, withParent) {
			rows = append(rows, row)
		}
	}
	return rows
}

// Marked reports whether the row's marker is among the files beside a directory, or the entries inside it.
func (o *Output) Marked(beside, inside []string) bool {
	return anyMatches(o.Beside, beside) || anyMatches(o.Inside, inside)
}

// Foreign returns an entry at a directory's top which shows that it is not just this output, or "".
func (o *Output) Foreign(inside []string) string {
	for _, name := range inside {
		if matchesAny(o.Never, name) || o.Only != nil && !matchesAny(o.Only, name) {
			return name
		}
	}
	return ""
}

// Writes reports whether the command itself writes a file of this name.
func (o *Output) Writes(file string) bool { return matchesAny(o.Own, path.Base(file)) }

// Remake returns the command for one directory, given its name as a shell word.
func (o *Output) Remake(word string) string { return strings.ReplaceAll(o.Command, "DIR", word) }

// HoldsDependencies reports whether a directory with these entries holds other people's files, whatever made it.
func HoldsDependencies(dir string, inside []string) bool {
	return slices.Contains(dependencyNames, path.Base(dir)) || anyMatches(dependencyMarkers, inside)
}

// IsSpot reports whether irreplaceable files are known to turn up at a path inside
// build output. The row is nil for output that the table does not know.
func IsSpot(row *Output, rel string) bool {
	return rel == everySpot || row != nil && slices.ContainsFunc(row.Spots, func(spot string) bool {
		matched, _ := path.Match(spot, rel) // the table's patterns are well formed
		return matched
	})
}

func anyMatches(patterns, names []string) bool {
	return len(patterns) > 0 && slices.ContainsFunc(names, func(name string) bool { return matchesAny(patterns, name) })
}
