package remotes

import (
	"net/url"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/paths"
)

// addresses has the URLs of one remote under one config, after insteadOf and pushInsteadOf were applied.
type addresses struct {
	// all has every URL, starting with the one that "git fetch" uses.
	all []string
	// push has the URLs that "git push" uses.
	push []string
}

// addressesOf reads the URLs of a remote. If resets is set, an empty value clears the values before it, as
// it does from git 2.46.
func addressesOf(config parse.Config, name string, resets bool) addresses {
	values := func(key string) []string {
		all := config.All("remote", name, key)
		for resets && slices.Contains(all, "") {
			all = all[slices.Index(all, "")+1:]
		}
		return all
	}
	var fetch, push, aliased []string
	for _, address := range values("url") {
		fetch = append(fetch, rewriteURL(config, "insteadof", address))
		if pushed := rewriteURL(config, "pushinsteadof", address); pushed != address {
			aliased = append(aliased, pushed)
		}
	}
	for _, address := range values("pushurl") {
		push = append(push, rewriteURL(config, "insteadof", address))
	}
	a := addresses{all: slices.Concat(fetch, push, aliased), push: fetch}
	switch {
	case len(push) > 0:
		a.push = push
	case len(aliased) > 0:
		a.push = aliased
	}
	return a
}

// rewriteURL applies the longest matching url.<base>.insteadOf or pushInsteadOf, whichever key names. With
// url.https://example.com/.insteadOf = ex:, the address ex:app becomes https://example.com/app.
func rewriteURL(config parse.Config, key, address string) string {
	rewritten, longest := address, 0
	for _, s := range config {
		if rest, ok := strings.CutPrefix(address, s.Value); ok && s.Section == "url" && s.Key == key && len(s.Value) > longest {
			rewritten = s.Sub + rest
			longest = len(s.Value)
		}
	}
	return rewritten
}

// A location is the path on this machine that a URL names.
type location struct {
	// path has forward slashes. It may be relative, or start with ~.
	path string
	// indirect is set if git reaches the path through ssh or a remote helper, which may see other files than
	// the gate does.
	indirect bool
}

var (
	drive    = lazy.Regexp(`^/?[A-Za-z]:[/\\]`)
	helper   = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9+.-]*::`)
	loopback = lazy.Regexp(`^(?:ssh://(?:[^/]*@)?(?:localhost|127\.0\.0\.1|\[::1\])(/.*)|(?:[^/]*@)?(?:localhost|127\.0\.0\.1):(/.*))$`)
)

// locate returns the path that a URL names on this machine, as ../app.git, file:///srv/app.git and
// localhost:/srv/app.git do. It returns false for a URL of another machine.
func locate(address string, windows bool) (location, bool) {
	if prefix := helper().FindString(address); prefix != "" {
		at, ok := locate(address[len(prefix):], windows)
		return location{path: at.path, indirect: true}, ok && paths.IsAbs(at.path)
	}
	if m := loopback().FindStringSubmatch(address); m != nil {
		return location{path: m[1] + m[2], indirect: true}, true
	}
	if rest, ok := strings.CutPrefix(address, "file://"); ok {
		return location{path: filePath(rest, windows)}, true
	}
	// A config that was written on Windows is also read from WSL and from containers.
	if windows || drive().MatchString(address) || strings.HasPrefix(address, `\\`) {
		address = strings.ReplaceAll(address, `\`, "/")
	}
	before, _, _ := strings.Cut(address, "/")
	return location{path: address}, paths.IsAbs(address) || !strings.Contains(before, ":")
}

var percentEscape = lazy.Regexp(`%[0-9A-Fa-f]{2}`)

// filePath returns the path for the part of a URL after "file://". On Windows, file://server/share names a
// network share. Elsewhere git ignores the host.
func filePath(rest string, windows bool) string {
	// Git keeps a % that starts no valid escape, where url.PathUnescape would fail. So decode each escape by
	// itself.
	rest = percentEscape().ReplaceAllStringFunc(rest, func(escape string) string {
		decoded, _ := url.PathUnescape(escape) // the pattern admits only valid ones
		return decoded
	})
	if windows || drive().MatchString(rest) {
		rest = strings.ReplaceAll(rest, `\`, "/")
	}
	switch slash := strings.IndexByte(rest, '/'); {
	case drive().MatchString(rest):
		return strings.TrimPrefix(rest, "/")
	case slash > 0 && windows:
		return "//" + rest
	default:
		return rest[max(0, slash):]
	}
}

var userInfo = lazy.Regexp(`^([a-z][a-z0-9+.-]*://)?[^/]*@`)

// plainURL drops the parts of a URL that git leaves out of FETCH_HEAD: the user, the password, and a
// trailing slash or ".git". So https://me@example.com/app.git becomes https://example.com/app.
func plainURL(address string) string {
	address = strings.TrimRight(userInfo().ReplaceAllString(address, "$1"), "/")
	return strings.TrimRight(strings.TrimSuffix(address, ".git"), "/")
}

// At returns the trusted remotes that fetch from this URL.
func (list List) At(where string) List {
	return slices.DeleteFunc(slices.Clone(list), func(m *Remote) bool { return !m.Trusted() || plainURL(m.URLs[0]) != plainURL(where) })
}

// IsOnAnotherMachine reports whether a URL leads away from this machine, whichever system that runs.
func IsOnAnotherMachine(url string) bool {
	_, local := locate(url, true)
	return !local
}
