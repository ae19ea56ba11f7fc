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

// A fetch is the lines of one FETCH_HEAD file that came from one URL of a trusted remote.
type fetch struct {
	// from has every remote with that URL, because FETCH_HEAD records the URL and not the name of the remote.
	from remotes.List
	// time is when the file was written, in Unix nanoseconds.
	time  int64
	lines []parse.Fetched
	// full marks a fetch by the configured refspec, such as a plain "git fetch". It lists every branch of the
	// remote that the refspec covers.
	full bool
	// ids has every object that the fetch listed, and tracked has the object for each tracking ref.
	ids     graph.Set
	tracked map[string]string
}

// readFetches reads each worktree's FETCH_HEAD. If only some refs were listed, the lines about the remote's other
// branches are left out. Without them a record can only seem older than it is.
func (r *Records) readFetches(t *inquiry.Task, trackingRefs []string) {
	var branches []string
	if r.repo.SomeRefs {
		branches = r.branchesBehind(trackingRefs)
	}
	sites := slices.DeleteFunc(r.repo.Forest.Known(), func(s *forest.Site) bool { return !s.Admin.Has("FETCH_HEAD") })
	inquiry.Each(t, sites, func(t *inquiry.Task, s *forest.Site) {
		entry := s.Admin.Listing.Value["FETCH_HEAD"]
		r.lastFetch = max(r.lastFetch, entry.Time)
		file := s.Admin.Dir + "/FETCH_HEAD"
		text := r.repo.Ledger.Read(t, file, branches...).Value.Text
		r.addFetches(parse.FetchHead(text), r.changedAt(t, file))
	})
}

// branchesBehind returns the remote's name for each tracking ref, such as login for refs/remotes/origin/login.
func (r *Records) branchesBehind(trackingRefs []string) (branches []string) {
	for _, name := range trackingRefs {
		if m := r.repo.Remotes.RemoteOf(name); m != nil {
			branches = append(branches, strings.TrimPrefix(m.RemoteRef(name), "refs/heads/"))
		}
	}
	return branches
}

// addFetches groups the lines of one FETCH_HEAD by URL, and keeps the groups that came from a trusted
// remote.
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
		if strings.HasPrefix(line.Ref, "refs/tags/") && (len(f.from) > 0 || remotes.IsOnAnotherMachine(line.URL)) {
			r.fetchedTags[tagAt{line.Ref, line.ID}] = true
		}
		// Git never marks a branch as not-for-merge if it was named on the command line. So such a line shows a
		// full fetch.
		f.full = f.full || line.NotForMerge && strings.HasPrefix(line.Ref, "refs/heads/")
		for _, m := range f.from {
			for _, tracking := range m.Trackings(line.Ref) {
				f.tracked[tracking] = line.ID
			}
		}
	}
}

// isFrom reports whether the fetch may have been from the remote m. A ref that a CI system wrote belongs
// to no remote, so m is nil for it, and every fetch counts.
func (f *fetch) isFrom(m *remotes.Remote) bool { return m == nil || slices.Contains(f.from, m) }

// wouldList reports whether the fetch would have listed a ref if the remote had it. If so, a ref that is
// missing from the fetch was gone from the remote.
func (f *fetch) wouldList(ref string) bool {
	return f.full && !slices.ContainsFunc(f.from, func(m *remotes.Remote) bool { return m.Tracking(ref) == "" })
}
