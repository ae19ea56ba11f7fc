package holdings

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
)

// excluded returns the pathspecs that leave some changes out. Many are named by the
// outermost directories that hold nothing else.
func (w *tree) excluded(leave func(finding.Change) bool) []string {
	if w.trackedOnly != "" {
		all := leave
		leave = func(c finding.Change) bool { return c.Tracked && all(c) }
	}
	var left []finding.Change
	needed := graph.Set{}
	for _, c := range w.changes {
		if leave(c) {
			left = append(left, c)
			continue
		}
		for dir := range paths.Upward(strings.TrimSuffix(c.Name, "/")) {
			needed[dir] = true
		}
	}
	const few = 10
	specs := graph.Set{}
	for _, c := range left {
		name := strings.TrimSuffix(c.Name, "/")
		for dir := range paths.Upward(name) {
			if len(left) > few && !needed[dir] {
				name = dir
			}
		}
		if c.Tracked && strings.Contains(c.Name, "/") {
			specs[excludeTracked(name)] = true
		} else {
			specs[exclude(name)] = true
		}
		if c.Tracked && name != c.Name {
			specs[excludeTracked(name)+"/**"] = true
		}
	}
	return specs.Sorted()
}

func exclude(rel string) string { return ":(exclude,literal)" + rel }

var globCharacters = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// excludeTracked spells a path as a glob that starts with an escape. A tracked file may lie
// in an ignored directory, and git add fails if a pathspec starts with the name of one.
func excludeTracked(rel string) string {
	return `:(exclude,glob)\` + strings.TrimPrefix(globCharacters.Replace(rel), `\`)
}

// allBut returns the arguments that make git take every path but some.
func allBut(excluded []string) []string {
	if len(excluded) == 0 {
		return nil
	}
	return slices.Concat([]string{"--", "."}, excluded)
}
