package remotes

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
)

// Subversion has globs for the refs in which git-svn records what a Subversion server has. Such a server
// is not a [Remote], because git can neither list its refs nor push to it.
type Subversion []string

// ReadSubversion returns the globs of each configured svn-remote, unless its repository would be deleted
// with the clone.
func (c Clone) ReadSubversion(t *inquiry.Task, l *inquiry.Ledger) Subversion {
	var globs Subversion
	config := c.Forest.Config.Value
	for _, name := range config.Subsections("svn-remote") {
		address := config.Get("svn-remote", name, "url")
		if at, local := locate(address, c.onWindows()); address == "" || local && c.distrustOfPlace(t, l, paths.Join(c.Forest.Dir, at.path)) != "" {
			continue
		}
		for _, key := range []string{"fetch", "branches", "tags"} {
			for _, spec := range config.All("svn-remote", name, key) {
				if _, ref, _ := strings.Cut(spec, ":"); !isOwnRef(ref) {
					globs = append(globs, ref)
				}
			}
		}
	}
	return globs
}

// Tracks reports whether git-svn uses a ref as a tracking ref.
func (s Subversion) Tracks(ref string) bool {
	for _, glob := range s {
		if matched, _ := doublestar.Match(glob, ref); matched { // a bad glob matches nothing
			return true
		}
	}
	return false
}
