package rescue

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/words"
)

// names hands out words that differ even where case is ignored, and that are
// safe in a ref, a file name, an artifact and a shell.
type names map[string]bool

var unsafeRun = lazy.Regexp(`[^A-Za-z0-9_]+`)

func (taken names) take(wish string) string {
	const longest = 60
	base := unsafeRun().ReplaceAllString(wish, "-")
	base = strings.Trim(base[:min(len(base), longest)], "-")
	if base == "" {
		base = "unnamed"
	}
	name := base
	for n := 2; taken[strings.ToLower(name)]; n++ {
		name = base + "-" + strconv.Itoa(n)
	}
	taken[strings.ToLower(name)] = true
	return name
}

// siteName returns the short, raw name of a site.
func (x *checkout) siteName(site string) string {
	if site == "." && x.wipe == nil {
		return "clone"
	}
	return path.Base(cmp.Or(x.siteDir(site), site))
}

// isPlain reports whether restore would write to a relative path. It refuses .git, and what another system cannot spell.
func isPlain(rel string) bool {
	return words.Printable(rel) && !strings.ContainsAny(rel, `\:`) && !slices.Contains(strings.Split(strings.ToLower(rel), "/"), ".git")
}

// plainName returns a directory's name, or a simpler one if restore would refuse it.
func plainName(name string) string {
	if isPlain(name) && name != "/" {
		return name
	}
	return names{}.take(name)
}
