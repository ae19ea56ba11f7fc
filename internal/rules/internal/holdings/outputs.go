package holdings

import (
	"path"
	"strings"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/catalog"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
)

// outputsAmong returns the directories that the table of output knows by these paths alone,
// as it must for files that were staged or stashed.
func outputsAmong(names []string) graph.Set {
	inside := map[string][]string{}
	for _, name := range names {
		name = strings.TrimSuffix(name, "/")
		inside[path.Dir(name)] = append(inside[path.Dir(name)], path.Base(name))
	}
	outputs, seen := graph.Set{}, graph.Set{}
	for parent := range inside {
		for dir := range paths.Upward(parent) {
			if seen[dir] {
				break
			}
			seen[dir] = true
			for _, row := range catalog.OutputsNamed(dir) {
				// What marks a directory of dependencies is usually committed already, and so not among the names.
				named := row.Dependencies && path.Base(dir) == "node_modules"
				if named || row.Marked(nil, inside[dir]) && row.Foreign(inside[dir]) == "" {
					outputs[dir] = true
				}
			}
		}
	}
	return outputs
}

func within(dirs graph.Set, name string) bool {
	for p := range paths.Upward(strings.TrimSuffix(name, "/")) {
		if dirs[p] {
			return true
		}
	}
	return false
}
