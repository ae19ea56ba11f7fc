package evidence

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/remotes"
	"github.com/converge-gate/converge-gate/probe"
)

// Records is what git has kept of earlier fetches and pushes, and how far each ref of it can be believed.
// The zero value believes every ref.
type Records struct {
	repo    Repository
	fetches []*fetch
	// lastFetch is in seconds since the epoch, or zero if it is not recorded.
	lastFetch int64
	refs      map[string]record
	// outdatedEntries are the last reflog entries of the outdated refs.
	outdatedEntries []parse.ReflogEntry
}

// A record is one tracking ref.
type record struct {
	standing standing
	// time is when the remote is last known to have had it, in nanoseconds since the epoch, or zero.
	time int64
	// fetched marks a time that is that of a FETCH_HEAD.
	fetched bool
	// movedTo is where a later fetch found the branch, if it is outdated for that.
	movedTo string
}

// A standing says how far a tracking ref can be believed.
type standing int

const (
	current standing = iota
	// unrefreshed is outside the refspec, and there has been a fetch since which did not look at it.
	unrefreshed
	// outdated was missing from a later fetch, or was at another commit there.
	outdated
	// writtenHere was last moved by a command that did not talk to the remote.
	writtenHere
)

// ReadRecords reads FETCH_HEAD and the tracking refs' reflogs.
func ReadRecords(t *inquiry.Task, repo Repository) *Records {
	r := &Records{repo: repo, refs: map[string]record{}}
	if !repo.RefsUsable {
		return r
	}
	var names []string
	for _, ref := range repo.Refs {
		if ref.Target == "" && r.IsRecord(ref.Name) && !strings.HasPrefix(ref.Name, remotes.Prefetched) {
			names = append(names, ref.Name)
		}
	}
	var writes []parse.LastWrite
	t.Together(r.readFetches, func(t *inquiry.Task) {
		if len(names) > 0 {
			writes = r.readLastWrites(t, names)
		}
	})
	for i, write := range writes {
		ref := repo.ByName[names[i]]
		r.refs[ref.Name] = r.judge(ref, write)
		if r.refs[ref.Name].standing == outdated {
			r.outdatedEntries = append(r.outdatedEntries, parse.ReflogEntry{ID: ref.ID, Ref: ref.Name, Message: write.Message})
		}
	}
	return r
}

// localWrite matches the reflog messages of filter-branch, of a command that makes a commit, and of a
// push to or a fetch from this same repository. The sending side of a real push writes "update by push".
var localWrite = regexp.MustCompile(`^(filter-branch|commit|cherry-pick|revert|am|merge|rebase)\b[^:]*: |^push$|^fetch (-\S+ )*\./?[ :]`)

// judge holds a tracking ref against the fetches that came after its last write. The latest that speaks of it decides.
func (r *Records) judge(ref parse.Ref, write parse.LastWrite) record {
	rec := record{time: write.Time}
	if localWrite.MatchString(write.Message) {
		rec.standing = writtenHere
	}
	if r.repo.Subversion.Records(ref.Name) {
		return rec
	}
	m := r.repo.Remotes.Tracker(ref.Name)
	refreshed := m != nil && m.Refreshes(ref.Name)
	for _, f := range r.fetchesAfter(write.Time, m) {
		listed, mapped := f.tracked[ref.Name]
		switch {
		case listed == ref.ID, !refreshed && f.ids[ref.ID] && rec.standing != writtenHere:
			rec = record{time: f.time, fetched: true}
		case rec.standing == writtenHere:
		case !refreshed:
			rec.standing = unrefreshed
		case mapped, f.wouldList(m.Source(ref.Name)):
			rec = record{standing: outdated, time: f.time, fetched: true, movedTo: listed}
		}
	}
	return rec
}

// fetchesAfter returns the fetches from a remote that were no earlier than a time, the oldest first.
func (r *Records) fetchesAfter(time int64, m *remotes.Remote) []*fetch {
	var later []*fetch
	for _, f := range r.fetches {
		if f.time >= time && f.isFrom(m) {
			later = append(later, f)
		}
	}
	slices.SortStableFunc(later, func(a, b *fetch) int { return cmp.Compare(a.time, b.time) })
	return later
}

// readLastWrites returns one value for each ref, or none if they could not be read.
func (r *Records) readLastWrites(t *inquiry.Task, names []string) []parse.LastWrite {
	f, l := r.repo.Forest, r.repo.Ledger
	if !f.Reftable() {
		q := l.About(probe.LastWrites, f.RefDir(f.Root.Admin))
		q.Input = string(probe.ListOf(names...))
		if got := inquiry.Get(t, l, q, parse.LastWrites(len(names))); got.OK {
			return got.Value
		}
		return nil
	}
	// A table has no file for each ref. Its reflog counts whole seconds, and no entry is newer than the tables.
	newest := map[string]parse.LastWrite{}
	tables := r.changedAt(t, f.RefDir(f.Root.Admin)+"/reftable/tables.list")
	for _, entry := range slices.Backward(inquiry.Get(t, l, r.repo.Git.Question(probe.Reflog, names...), parse.Reflog).Value) {
		endOfSecond := time.Unix(entry.Time+1, -1).UnixNano()
		newest[entry.Ref] = parse.LastWrite{Time: min(endOfSecond, tables), Message: entry.Message}
	}
	writes := make([]parse.LastWrite, len(names))
	for i, name := range names {
		writes[i] = newest[name]
	}
	return writes
}

// changedAt returns when a file was last written, in nanoseconds since the epoch, or zero.
func (r *Records) changedAt(t *inquiry.Task, file string) int64 {
	l := r.repo.Ledger
	return inquiry.Get(t, l, l.About(probe.Modified, file), parse.Nanoseconds).Value
}

// IsRecord reports whether a ref records another repository's side, and so is no tip.
func (r *Records) IsRecord(ref string) bool {
	return r.refs[ref].standing != writtenHere && (r.repo.Remotes.IsRecord(ref) || r.repo.Subversion.Records(ref))
}

// Current reports whether nothing speaks against a tracking ref.
func (r *Records) Current(tracking string) bool { return r.refs[tracking].standing == current }

// Doubt says why a tracking ref does not vouch for commits that were made here. It is empty if it does.
func (r *Records) Doubt(tracking string) string {
	switch r.refs[tracking].standing {
	case unrefreshed:
		return "lies outside the refspec, and a later fetch did not renew it"
	case outdated:
		return "is outdated: a later fetch did not find it on the remote"
	case writtenHere:
		return "was last written by a local command, not by a fetch or a push"
	}
	return ""
}

// asOf dates one tracking ref.
func (r *Records) asOf(tracking string) string {
	switch rec, judged := r.refs[tracking]; {
	case !judged:
		return asOfFetch(r.lastFetch)
	case rec.time == 0, rec.fetched && rec.time/int64(time.Second) == r.lastFetch:
		return asOfFetch(rec.time / int64(time.Second))
	default:
		return "as of the last fetch or push of it (" + stamp(time.Unix(0, rec.time)) + ")"
	}
}

// asOfAll dates the tracking refs together, by the oldest.
func (r *Records) asOfAll() string {
	var times []int64
	for _, rec := range r.refs {
		if rec.standing == current {
			times = append(times, rec.time/int64(time.Second))
		}
	}
	switch {
	case len(times) == 0:
		return asOfFetch(r.lastFetch)
	case slices.Min(times) == 0, slices.Min(times) == r.lastFetch:
		return asOfFetch(slices.Min(times))
	}
	return "as of the last fetch or push of each (" + stamp(time.Unix(slices.Min(times), 0)) + " at the earliest)"
}

func asOfFetch(seconds int64) string {
	if seconds == 0 {
		return "as of the last fetch (its time is not recorded)"
	}
	return "as of the last fetch (" + stamp(time.Unix(seconds, 0)) + ")"
}
