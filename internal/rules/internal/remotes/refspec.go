package remotes

import (
	"slices"
	"strings"
)

// Tracking returns the tracking ref for a ref of the remote, or "" if the refspecs give none. With the
// default refspec, refs/heads/main gives refs/remotes/origin/main.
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

// RemoteRef is the reverse of [Remote.Tracking]: refs/remotes/origin/main gives refs/heads/main. It
// returns "" if the ref is not a tracking ref of this remote.
//
// If several refspecs write the ref, the one with the longest destination counts. For example,
// refs/remotes/origin/pr/7 belongs to refs/pull/*/head:refs/remotes/origin/pr/*, although the default
// refspec would put a branch named pr/7 there too.
func (m *Remote) RemoteRef(tracking string) string {
	found, longest := "", 0
	for _, spec := range m.Fetch {
		from, to, _ := strings.Cut(strings.TrimPrefix(spec, "+"), ":")
		if ref := substitute(to, from, tracking); ref != "" && !isOwnRef(tracking) && len(to) > longest {
			found, longest = ref, len(to)
		}
	}
	if found != "" {
		return found
	}
	if branch, ok := strings.CutPrefix(tracking, "refs/remotes/"+m.Name+"/"); ok {
		return "refs/heads/" + branch
	}
	return ""
}

// Trackings returns every tracking ref for a ref of the remote. There are several if more than one refspec
// matches.
func (m *Remote) Trackings(ref string) []string {
	if m.Tracking(ref) == "" {
		return nil
	}
	var all []string
	for _, spec := range m.Fetch {
		from, to, _ := strings.Cut(strings.TrimPrefix(spec, "+"), ":")
		if mapped := substitute(from, to, ref); !isOwnRef(mapped) {
			all = append(all, mapped)
		}
	}
	return all
}

// Refreshes reports whether the refspecs cover a tracking ref, so that a plain "git fetch --prune" updates
// or deletes it.
func (m *Remote) Refreshes(tracking string) bool {
	return slices.Contains(m.Trackings(m.RemoteRef(tracking)), tracking)
}

// isOwnRef reports whether local commands write a ref of this name. A mirror fetches into refs/heads/main,
// but "git commit" moves that ref too, so it says nothing about the remote.
func isOwnRef(ref string) bool {
	kind, _, _ := strings.Cut(strings.TrimPrefix(ref, "refs/"), "/")
	return !strings.HasPrefix(ref, "refs/") ||
		slices.Contains([]string{"heads", "tags", "notes", "stash", "replace", "worktree", "bisect", "rewritten"}, kind)
}

// substitute maps a name from one side of a refspec to the other, or returns "" if the pattern does not
// match. For example, refs/heads/* and refs/remotes/origin/* map refs/heads/a to refs/remotes/origin/a.
func substitute(pattern, replacement, name string) string {
	prefix, suffix, wild := strings.Cut(pattern, "*")
	if !wild && name == pattern {
		return replacement
	}
	rest, hasPrefix := strings.CutPrefix(name, prefix)
	middle, hasSuffix := strings.CutSuffix(rest, suffix)
	// The refspec refs/*:refs/* covers the refs of local tools too, so it makes no ref a tracking ref.
	if !wild || !hasPrefix || !hasSuffix || pattern == "refs/*" && replacement == pattern {
		return ""
	}
	return strings.Replace(replacement, "*", middle, 1)
}

// Prefetched is where git maintenance keeps what it fetched in the background.
const Prefetched = "refs/prefetch/"

// RemoteOf returns the remote to which a tracking ref belongs, or nil. If the refspecs of several remotes
// cover the ref, a distrusted remote wins, because it may be the one that wrote the ref.
func (list List) RemoteOf(ref string) *Remote {
	var found *Remote
	for _, m := range list {
		if m.RemoteRef(ref) != "" && (found == nil || !m.Trusted()) {
			found = m
		}
	}
	return found
}

// fetchedByCI reports whether a ref is one into which GitHub Actions or GitLab CI fetches the commit to
// build.
func fetchedByCI(ref string) bool {
	return strings.HasPrefix(ref, "refs/remotes/pull/") || strings.HasPrefix(ref, "refs/pipelines/")
}

// IsRecord reports whether a ref records what a trusted remote has, as origin/main does. Such a ref is not
// local work.
func (list List) IsRecord(ref string) bool {
	if rest, ok := strings.CutPrefix(ref, Prefetched); ok {
		ref = "refs/" + rest
	}
	if m := list.RemoteOf(ref); m != nil {
		return m.Trusted()
	}
	return fetchedByCI(ref)
}
