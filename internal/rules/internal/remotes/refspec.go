package remotes

import (
	"slices"
	"strings"
)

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

// Source returns the remote's ref that a local ref tracks, or "" if it tracks none.
func (m *Remote) Source(tracking string) string {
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

// Trackings returns every ref in which a fetch records the remote's ref.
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

// Refreshes reports whether a plain fetch renews a tracking ref, or would prune it.
func (m *Remote) Refreshes(tracking string) bool {
	return slices.Contains(m.Trackings(m.Source(tracking)), tracking)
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

// Prefetched is where git maintenance keeps what it fetched in the background.
const Prefetched = "refs/prefetch/"

// Tracker returns the remote whose side a ref records. If a distrusted one could have written it, that one.
func (list List) Tracker(ref string) *Remote {
	var found *Remote
	for _, m := range list {
		if m.Source(ref) != "" && (found == nil || !m.Trusted()) {
			found = m
		}
	}
	return found
}

func fetchedByCI(ref string) bool {
	return strings.HasPrefix(ref, "refs/remotes/pull/") || strings.HasPrefix(ref, "refs/pipelines/")
}

// IsRecord reports whether a ref records a trusted remote's side, and so is no tip.
func (list List) IsRecord(ref string) bool {
	if rest, ok := strings.CutPrefix(ref, Prefetched); ok {
		ref = "refs/" + rest
	}
	if m := list.Tracker(ref); m != nil {
		return m.Trusted()
	}
	return fetchedByCI(ref)
}
