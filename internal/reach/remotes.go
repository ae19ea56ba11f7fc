package reach

import (
	"regexp"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/listing"
	"github.com/converge-gate/converge-gate/internal/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/words"
)

// A Remote is a configured remote.
type Remote struct {
	Name string
	// URLs are those it fetches from and then those it pushes to, after insteadOf.
	URLs  []string
	Fetch []string
	// Default is the name of its default branch, if a tracking ref shows one.
	Default string
	// Distrust says why it proves nothing.
	Distrust string
	// live is what it listed just now, if it was asked and answered.
	live   map[string]parse.Ref
	liveAt string
}

// Tracking returns the ref in which git records the remote's ref, or "" if its refspecs give none.
func (m *Remote) Tracking(ref string) string {
	tracking := ""
	for _, spec := range m.Fetch {
		from, to, _ := strings.Cut(strings.TrimPrefix(spec, "+"), ":")
		if excluded, ok := strings.CutPrefix(from, "^"); ok && substitute(excluded, "x", ref) != "" {
			return ""
		}
		if mapped := substitute(from, to, ref); tracking == "" && !isOwnRef(mapped) {
			tracking = mapped
		}
	}
	return tracking
}

// source returns the remote's ref that a local ref tracks, or "" if it tracks none.
func (m *Remote) source(tracking string) string {
	for _, spec := range m.Fetch {
		from, to, _ := strings.Cut(strings.TrimPrefix(spec, "+"), ":")
		if ref := substitute(to, from, tracking); ref != "" && !isOwnRef(tracking) {
			return ref
		}
	}
	if branch, ok := strings.CutPrefix(tracking, "refs/remotes/"+m.Name+"/"); ok {
		return "refs/heads/" + branch
	}
	return ""
}

// isOwnRef reports whether local commands write such a ref too, as they do under
// a mirror's refspec. It then says nothing about the remote.
func isOwnRef(ref string) bool {
	kind, _, _ := strings.Cut(strings.TrimPrefix(ref, "refs/"), "/")
	return !strings.HasPrefix(ref, "refs/") ||
		slices.Contains([]string{"heads", "tags", "notes", "stash", "replace", "worktree", "bisect", "rewritten"}, kind)
}

// substitute maps name from one side of a refspec to the other, or returns "".
func substitute(pattern, replacement, name string) string {
	prefix, suffix, wild := strings.Cut(pattern, "*")
	if !wild && name == pattern {
		return replacement
	}
	rest, hasPrefix := strings.CutPrefix(name, prefix)
	middle, hasSuffix := strings.CutSuffix(rest, suffix)
	// "refs/*" mirrors every namespace, those of local tools included.
	if !wild || !hasPrefix || !hasSuffix || pattern == "refs/*" && replacement == pattern {
		return ""
	}
	return strings.Replace(replacement, "*", middle, 1)
}

func (r *Result) readRemotes(t *inquiry.Task) {
	config := r.forest.Config.Value
	for _, name := range config.Subsections("remote") {
		m := &Remote{Name: name, Fetch: config.All("remote", name, "fetch")}
		urls := config.All("remote", name, "url")
		for _, url := range slices.Concat(urls, config.All("remote", name, "pushurl")) {
			m.URLs = append(m.URLs, rewriteURL(config, "insteadof", url))
		}
		for _, url := range urls {
			if pushed := rewriteURL(config, "pushinsteadof", url); pushed != url {
				m.URLs = append(m.URLs, pushed)
			}
		}
		if len(m.URLs) > 0 {
			r.Remotes = append(r.Remotes, m)
		}
	}
	// A tie between remotes goes to the one that people mean by default.
	slices.SortStableFunc(r.Remotes, func(a, b *Remote) int { return r.rank(a) - r.rank(b) })
	inquiry.Each(t, r.Remotes, func(t *inquiry.Task, m *Remote) {
		for _, url := range m.URLs {
			if dir, ok := localPath(url); ok && m.Distrust == "" {
				m.Distrust = r.distrustLocal(t, m, dir)
			}
		}
		if m.Distrust != "" {
			r.note("remote " + words.Name(m.Name) + " proves nothing: " + m.Distrust)
		}
	})
}

func (r *Result) rank(m *Remote) int {
	switch m.Name {
	case r.forest.Config.Value.Get("remote", "", "pushdefault"):
		return 0
	case "origin":
		return 1
	}
	return 2
}

func rewriteURL(config parse.Config, key, url string) string {
	rewritten, longest := url, 0
	for _, s := range config {
		if rest, ok := strings.CutPrefix(url, s.Value); ok && s.Section == "url" && s.Key == key && len(s.Value) > longest {
			rewritten, longest = s.Sub+rest, len(s.Value)
		}
	}
	return rewritten
}

func localPath(url string) (string, bool) {
	if rest, ok := strings.CutPrefix(url, "file://"); ok {
		if drive := strings.TrimPrefix(rest, "/"); !strings.HasPrefix(drive, "/") && paths.IsAbs(drive) {
			return drive, true
		}
		return rest[max(0, strings.IndexByte(rest, '/')):], true
	}
	before, _, _ := strings.Cut(url, "/")
	return url, paths.IsAbs(url) || !strings.Contains(before, ":")
}

// distrustLocal says why a remote on this disk would not survive the clone.
func (r *Result) distrustLocal(t *inquiry.Task, m *Remote, dir string) string {
	if !strings.HasPrefix(dir, "~") {
		dir = paths.From(r.forest.Dir, dir)
	}
	found := r.common.Resolve(t, dir)
	if found.OK && found.Value.Kind == listing.Absent {
		// Git tries the name with this ending too.
		if other := r.common.Resolve(t, dir+".git"); other.Value.Kind != listing.Absent {
			found = other
		}
	}
	switch where := found.Value.Text; {
	case !found.OK:
		return "its directory could not be read"
	case r.isInside(where):
		return "it lives inside this clone or one of its worktrees"
	case found.Value.Kind == listing.Dir && (r.borrows(t, r.common, where+"/objects", 0) || r.borrows(t, r.common, where+"/.git/objects", 0)):
		return "it borrows its objects from this clone"
	case found.Value.Kind == listing.Absent && !r.rules.Live:
		// It may be a container's path, or on a drive that is not mounted.
		r.note("remote " + words.Name(m.Name) + " is at " + words.Name(where) + ", which does not exist here now: its refs count as of the last fetch")
	}
	return ""
}

// isInside reports whether a path lies in what is being judged, by its name here or in a container.
func (r *Result) isInside(p string) bool {
	f := r.forest
	if f.Holder(p) != nil || paths.Within(f.Common, p) || slices.ContainsFunc(r.rules.Outer, func(dir string) bool { return paths.Within(dir, p) }) {
		return true
	}
	for _, s := range f.Known() {
		if s.Admin.Container {
			rel, _ := paths.Rel(f.Dir, s.Path)
			if paths.Within(strings.TrimSuffix(s.Admin.Recorded, "/"+rel), p) {
				return true
			}
		}
	}
	return false
}

// borrows reports whether an object directory is, or has an alternate, inside the clone.
func (r *Result) borrows(t *inquiry.Task, l *inquiry.Ledger, objects string, depth int) bool {
	const gitsOwnLimit = 5
	found := l.Resolve(t, objects).Value
	if found.Kind == listing.Absent && depth == 0 {
		return false
	}
	if found.Kind == 0 || r.isInside(found.Text) || depth > gitsOwnLimit {
		return true
	}
	for line := range strings.Lines(l.Read(t, found.Text+"/info/alternates").Value.Text) {
		line = strings.Trim(line, "\"\r\n")
		if line != "" && line[0] != '#' && r.borrows(t, l, paths.From(found.Text, line), depth+1) {
			return true
		}
	}
	return false
}

var userInfo = regexp.MustCompile(`^([a-z][a-z0-9+.-]*://)?[^/]*@`)

// plainURL drops what git leaves out when it records where it fetched from.
func plainURL(url string) string {
	url = strings.TrimRight(userInfo.ReplaceAllString(url, "$1"), "/")
	return strings.TrimRight(strings.TrimSuffix(url, ".git"), "/")
}

// remoteAt returns the trusted remote that fetches from this URL, or nil.
func (r *Result) remoteAt(where string) *Remote {
	for _, m := range r.Remotes {
		if m.Distrust == "" && plainURL(m.URLs[0]) == plainURL(where) {
			return m
		}
	}
	return nil
}
