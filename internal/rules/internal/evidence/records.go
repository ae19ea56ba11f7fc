package evidence

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/remotes"
	"github.com/converge-gate/converge-gate/probe"
)

// Records has what git kept from earlier fetches and pushes, and says how far each tracking ref can be
// believed. The zero value doubts no ref.
type Records struct {
	repo    Repository
	fetches []*fetch
	// lastFetch is the time of the last fetch in Unix seconds, or zero if it is not recorded.
	lastFetch int64
	refs      map[string]record
	// fetchedTags has the tags that a FETCH_HEAD file lists.
	fetchedTags map[tagAt]bool
	// outdatedEntries are the last reflog entries of the outdated refs.
	outdatedEntries []parse.ReflogEntry
}

// A record is what is known about one tracking ref.
type record struct {
	state recordState
	// time is when the remote's branch was last seen, in Unix nanoseconds, or zero if that is not known.
	time int64
	// fetched is set if time comes from a FETCH_HEAD file, and not from the ref's own reflog.
	fetched bool
	// movedTo is the commit at which a later fetch found the branch, if that is why the ref is outdated.
	movedTo string
}

// A recordState says how far a record can be believed.
type recordState int

const (
	// current means that nothing speaks against the record. It is strong evidence.
	current recordState = iota
	// unrefreshed means that there was a later fetch, which did not check this record. That happens to a
	// tracking ref outside the refspec. It is weak evidence.
	unrefreshed
	// outdated means that a later fetch did not find the branch, or found it at another commit. It is no evidence.
	outdated
	// writtenHere means that a command which did not talk to the remote moved the ref last, as git
	// filter-branch does. The ref is then local work, and not evidence.
	writtenHere
)

// ReadRecords reads FETCH_HEAD and the tracking refs' reflogs.
func ReadRecords(t *inquiry.Task, repo Repository) *Records {
	r := &Records{repo: repo, refs: map[string]record{}, fetchedTags: map[tagAt]bool{}}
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
	t.Together(func(t *inquiry.Task) { r.readFetches(t, names) }, func(t *inquiry.Task) {
		if len(names) > 0 {
			writes = r.readLastWrites(t, names)
		}
	})
	for i, write := range writes {
		ref := repo.ByName[names[i]]
		r.refs[ref.Name] = r.judge(ref, write)
		if r.refs[ref.Name].state == outdated {
			r.outdatedEntries = append(r.outdatedEntries, parse.ReflogEntry{ID: ref.ID, Ref: ref.Name, Message: write.Message})
		}
	}
	return r
}

// localWrite matches the reflog messages of commands that move a ref without talking to a remote:
// filter-branch, a command that makes a commit, and a push to or a fetch from this same repository. A real
// push does not match, because it writes "update by push".
var localWrite = lazy.Regexp(`^(filter-branch|commit|cherry-pick|revert|am|merge|rebase)\b[^:]*: |^push$|^fetch (-\S+ )*\./?[ :]`)

// judge compares a tracking ref with the fetches that came after the ref was last written. The latest
// fetch that says anything about the ref decides. For example, origin/login was pushed on Monday, and a
// full fetch on Tuesday did not list login. The branch was deleted on the remote, so origin/login is
// outdated.
func (r *Records) judge(ref parse.Ref, write parse.LastWrite) record {
	rec := record{time: write.Time}
	if localWrite().MatchString(write.Message) {
		rec.state = writtenHere
	}
	if r.repo.Subversion.Tracks(ref.Name) {
		return rec
	}
	m := r.repo.Remotes.RemoteOf(ref.Name)
	refreshed := m != nil && m.Refreshes(ref.Name)
	for _, f := range r.fetchesAfter(write.Time, m) {
		listed, mapped := f.tracked[ref.Name]
		switch {
		case listed == ref.ID, !refreshed && f.ids[ref.ID] && rec.state != writtenHere:
			rec = record{time: f.time, fetched: true}
		case rec.state == writtenHere:
		case !refreshed:
			rec.state = unrefreshed
		case mapped, f.wouldList(m.RemoteRef(ref.Name)):
			rec = record{state: outdated, time: f.time, fetched: true, movedTo: listed}
		}
	}
	return rec
}

// fetchesAfter returns the fetches from a remote that happened at or after a time, the oldest first.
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

// readLastWrites returns when and by which command each ref was last written. It returns nil if that could
// not be read.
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
	// Under reftable there is no file for each ref, so the time comes from the reflog, which counts whole
	// seconds. Take the end of that second, or the time at which the tables were last written if that is
	// earlier.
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

// changedAt returns when a file was last written, in Unix nanoseconds, or zero if that is not known.
func (r *Records) changedAt(t *inquiry.Task, file string) int64 {
	l := r.repo.Ledger
	return inquiry.Get(t, l, l.About(probe.Modified, file), parse.Nanoseconds).Value
}

// IsRecord reports whether a ref records what another repository has, as origin/main does. Such a ref is
// not local work.
func (r *Records) IsRecord(ref string) bool {
	return r.refs[ref].state != writtenHere && (r.repo.Remotes.IsRecord(ref) || r.repo.Subversion.Tracks(ref))
}

// Current reports whether nothing speaks against a tracking ref.
func (r *Records) Current(tracking string) bool { return r.refs[tracking].state == current }

// WhyInDoubt says why a tracking ref is no evidence for commits that were made here. It returns "" if the
// ref is current.
func (r *Records) WhyInDoubt(tracking string) string {
	switch r.refs[tracking].state {
	case unrefreshed:
		return "is outside the fetch refspec, so a later fetch did not update it"
	case outdated:
		return "is outdated: a later fetch did not find it on the remote"
	case writtenHere:
		return "was last written by a local command, not by a fetch or a push"
	}
	return ""
}

// asOf says how old one tracking ref is, in the words that a proof uses.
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

// asOfAll says how old the current tracking refs are as a whole, going by the oldest.
func (r *Records) asOfAll() string {
	var times []int64
	for _, rec := range r.refs {
		if rec.state == current {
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
