package save

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/converge-gate/converge-gate/internal/paths"
)

// includes reports whether the user lets a file through, unless it is a likely secret. As in a .gitignore,
// a glob with no slash matches a name at any depth, and a directory stands for all that is under it.
func (o Options) includes(name string) bool {
	return slices.ContainsFunc(o.Include, func(glob string) bool {
		glob = strings.TrimSuffix(glob, "/")
		anchored := strings.Contains(glob, "/")
		glob = strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/")
		for p := range paths.Upward(name) {
			if !anchored {
				p = path.Base(p)
			}
			if p == glob || doublestar.MatchUnvalidated(glob, p) {
				return true
			}
		}
		return false
	})
}

// namesExactly reports whether an --include is a file's whole path, with no wildcard. Only that
// overrules a likely secret: whoever writes "src/**" has not looked at every file there.
func (o Options) namesExactly(name string) bool {
	return slices.ContainsFunc(o.Include, func(glob string) bool {
		glob = strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/")
		return glob == name || glob == globFor(name)
	})
}

// globFor returns the glob that matches a path, whatever characters are in it.
func globFor(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(name)
}
