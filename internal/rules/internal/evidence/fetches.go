package evidence

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/remotes"
)

// A fetch is what one FETCH_HEAD has from one URL of a trusted remote.
type fetch struct {
	// from are the remotes with that URL. Git does not record which of them was named.
	from remotes.List
	// time is in nanoseconds since the epoch.
	time  int64
	lines []parse.Fetched
	// full marks a fetch by the configured refspec, which lists every branch that the remote has.
	full bool
	// ids are the objects that it listed, and tracked those of each tracking ref.
	ids     graph.Set
	tracked map[string]string
}

// readFetches reads each worktree's FETCH_HEAD.
func (r *Records) readFetches(t *inquiry.Task) {
	sites := slices.DeleteFunc(r.repo.Forest.Known(), func(s *forest.Site) bool { return !s.Admin.Has("FETCH_HEAD") })
	inquiry.Each(t, sites, func(t *inquiry.Task, s *forest.Site) {
		entry := s.Admin.Listing.Value["FETCH_HEAD"]
		r.lastFetch = max(r.lastFetch, entry.Time)
		file := s.Admin.Dir + "/FETCH_HEAD"
		text := r.repo.Ledger.Read(t, file).Value.Text
		r.addFetches(parse.FetchHead(text), r.changedAt(t, file))
	})
}

func (r *Records) addFetches(lines []parse.Fetched, time int64) {
	byURL := map[string]*fetch{}
	for _, line := range lines {
		f := byURL[line.URL]
		if f == nil {
			f = &fetch{from: r.repo.Remotes.At(line.URL), time: time, ids: graph.Set{}, tracked: map[string]string{}}
			byURL[line.URL] = f
			if len(f.from) > 0 {
				r.fetches = append(r.fetches, f)
			}
		}
		f.lines = append(f.lines, line)
		f.ids[line.ID] = true
		// A branch that is named on the command line is always for merging.
		f.full = f.full || line.NotForMerge && strings.HasPrefix(line.Ref, "refs/heads/")
		for _, m := range f.from {
			for _, tracking := range m.Trackings(line.Ref) {
				f.tracked[tracking] = line.ID
			}
		}
	}
}

// isFrom reports whether the fetch may have been from m. A ref that CI wrote has no remote, and any may be its.
func (f *fetch) isFrom(m *remotes.Remote) bool { return m == nil || slices.Contains(f.from, m) }

// wouldList reports whether the fetch had to list a ref of the remote, if the remote had it.
func (f *fetch) wouldList(ref string) bool {
	return f.full && !slices.ContainsFunc(f.from, func(m *remotes.Remote) bool { return m.Tracking(ref) == "" })
}
