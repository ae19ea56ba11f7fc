package evidence

import (
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/remotes"
	"github.com/converge-gate/converge-gate/internal/words"
)

// trackingRefs returns the refs that record a trusted remote's side.
func (e *Evidence) trackingRefs() []Source {
	var sources []Source
	records := e.repo.Records
	for _, ref := range e.repo.Refs {
		standing := records.refs[ref.Name].standing
		if ref.Target == "" && records.IsRecord(ref.Name) && standing != outdated && e.stillThere(ref.Name) {
			name := strings.TrimPrefix(ref.Name, "refs/remotes/")
			weak := standing == unrefreshed || strings.HasPrefix(ref.Name, remotes.Prefetched)
			sources = append(sources, Source{Object: ref.Object, What: words.Name(name) + " " + records.asOf(ref.Name), weak: weak})
		}
	}
	return sources
}

// fetchedLines returns what FETCH_HEAD says came from a trusted remote.
func (e *Evidence) fetchedLines() []Source {
	var sources []Source
	for _, f := range e.repo.Records.fetches {
		m := f.from[0]
		later := e.repo.Records.fetchesAfter(f.time+1, m)
		for _, line := range f.lines {
			standing := e.standingOfLine(m, line, later)
			if standing == outdated || line.Ref != "" && e.moved(m, line.Ref, line.ID) {
				continue
			}
			what := "a commit"
			if line.Ref != "" {
				what = words.Name(line.Ref)
			}
			what += " fetched from " + words.Name(m.Name) + ", as FETCH_HEAD records"
			if f.time != 0 {
				what += " (" + stamp(time.Unix(0, f.time)) + ")"
			}
			sources = append(sources, Source{Object: parse.Object{ID: line.ID}, What: what, weak: standing == unrefreshed})
		}
	}
	return sources
}

// standingOfLine judges a line of FETCH_HEAD, which outlives the ref that it names.
func (e *Evidence) standingOfLine(m *remotes.Remote, line parse.Fetched, later []*fetch) standing {
	result := current
	if line.Ref == "" || len(later) > 0 {
		// Git also writes a line for a commit that was asked for by its id and merely found on this disk.
		result = unrefreshed
	}
	tracking := m.Tracking(line.Ref)
	if !strings.HasPrefix(line.Ref, "refs/heads/") || tracking == "" {
		return result
	}
	for _, f := range later {
		if f.wouldList(line.Ref) && !f.ids[line.ID] {
			return outdated
		}
	}
	switch {
	case e.repo.ByName[tracking].ID == "" && e.repo.SomeRefs && line.NotForMerge:
		return outdated // the fetch wrote a tracking ref, which was not asked about
	case e.repo.ByName[tracking].ID == "":
		return unrefreshed // it was fetched by URL, or the branch has since been deleted
	case e.repo.Records.Current(tracking):
		return outdated // the tracking ref is the fresher record
	}
	return result
}
