package evidence

import (
	"slices"
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/remotes"
	"github.com/converge-gate/converge-gate/internal/words"
)

// trackingRefs returns a source for each tracking ref of a trusted remote that is not outdated.
func (e *Evidence) trackingRefs() []Source {
	var sources []Source
	records := e.repo.Records
	for _, ref := range e.repo.Refs {
		state := records.refs[ref.Name].state
		if ref.Target == "" && records.IsRecord(ref.Name) && state != outdated && e.survivesListing(ref.Name) {
			name := strings.TrimPrefix(ref.Name, "refs/remotes/")
			weak := state == unrefreshed || strings.HasPrefix(ref.Name, remotes.Prefetched)
			sources = append(sources, Source{Object: ref.Object, What: words.Name(name) + " " + records.asOf(ref.Name), weak: weak})
		}
	}
	return sources
}

// fetchedLines returns a source for each line of FETCH_HEAD that came from a trusted remote and is not
// outdated.
func (e *Evidence) fetchedLines() []Source {
	var sources []Source
	for _, f := range e.repo.Records.fetches {
		m := f.from[0]
		later := e.repo.Records.fetchesAfter(f.time+1, m)
		fetchedFrom := " fetched from " + words.Name(m.Name) + ", as FETCH_HEAD records"
		if f.time != 0 {
			fetchedFrom += " (" + stamp(time.Unix(0, f.time)) + ")"
		}
		for _, line := range f.lines {
			state := e.stateOfLine(m, line, later)
			if state == outdated || line.Ref != "" && e.outdatedByListing(m, line.Ref, line.ID) {
				continue
			}
			what := "a commit"
			if line.Ref != "" {
				what = words.Name(line.Ref)
			}
			sources = append(sources, Source{Object: parse.Object{ID: line.ID}, What: what + fetchedFrom, weak: state == unrefreshed})
		}
	}
	return sources
}

// stateOfLine says how far a line of FETCH_HEAD can be believed. later has the newer fetches from the same
// remote. Git does not keep such a line up to date: it stays in a worktree's FETCH_HEAD after the branch
// is deleted on the remote.
func (e *Evidence) stateOfLine(m *remotes.Remote, line parse.Fetched, later []*fetch) recordState {
	result := current
	if line.Ref == "" || len(later) > 0 {
		// A line for a bare commit id is weak, because git writes it even if the commit was already here. Any
		// other line is strong only until the next fetch from that remote.
		result = unrefreshed
	}
	tracking := m.Tracking(line.Ref)
	if tracking == "" {
		return result
	}
	hasNoRef := e.repo.ByName[tracking].ID == ""
	foundItGone := func(f *fetch) bool { return !f.ids[line.ID] && f.wouldList(line.Ref) }
	switch {
	case hasNoRef && e.repo.SomeRefs && line.NotForMerge:
		return outdated // the fetch also wrote a tracking ref, which this reading did not list
	case !hasNoRef && e.repo.Records.Current(tracking):
		return outdated // the tracking ref is the fresher record
	case slices.ContainsFunc(later, foundItGone):
		return outdated
	case hasNoRef:
		return unrefreshed // the branch was fetched by URL, or has since been deleted
	}
	return result
}
