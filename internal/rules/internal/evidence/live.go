package evidence

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/remotes"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
)

// A liveListing is what a remote listed just now.
type liveListing struct {
	refs map[string]parse.Ref
	// at dates it, in words.
	at string
}

func (e *Evidence) answered(m *remotes.Remote) bool { return e.live[m].refs != nil }

// askLive lists each trusted remote's refs. One that does not answer is a reason
// at every site, and its tracking refs still show what is certainly unpushed.
func (e *Evidence) askLive(t *inquiry.Task) {
	if !e.repo.Live {
		return
	}
	local := graph.Set{}
	for _, s := range e.repo.Forest.Config.Value {
		if (s.Scope == "local" || s.Scope == "worktree") && (s.Section == "credential" || s.Key == "sshcommand") {
			local[s.Section+"."+s.Key] = true
		} else if s.Key == "savecookies" {
			local["http."+s.Sub+".savecookies"] = true
		}
	}
	e.live = map[*remotes.Remote]liveListing{}
	e.pushedTo = map[*remotes.Remote][]liveListing{}
	inquiry.Each(t, e.repo.Remotes, func(t *inquiry.Task, m *remotes.Remote) {
		if !m.Trusted() {
			return
		}
		q := e.repo.Git.Question(probe.Remote)
		q.Args = probe.ListOf(append([]string{m.Name}, local.Sorted()...)...)
		if listed, ok := e.list(t, m, q); ok {
			e.live[m] = listed
			e.askPushURLs(t, m, local)
		}
	})
	e.findLiveObjects(t)
}

// askPushURLs lists the other places that a remote pushes to. A push writes the same tracking refs as a fetch.
func (e *Evidence) askPushURLs(t *inquiry.Task, m *remotes.Remote, local graph.Set) {
	for i, address := range m.PushURLs {
		if address == m.URLs[0] {
			continue
		}
		q := e.repo.Git.Question(probe.PushRemote, strconv.Itoa(i))
		q.Args = probe.ListOf(append([]string{m.Name}, local.Sorted()...)...)
		if listed, ok := e.list(t, m, q); ok {
			e.pushedTo[m] = append(e.pushedTo[m], listed)
		}
	}
}

// list asks for one listing, and makes a source of each ref in it.
func (e *Evidence) list(t *inquiry.Task, m *remotes.Remote, q probe.Question) (liveListing, bool) {
	got := inquiry.Get(t, e.repo.Ledger, q, parse.RemoteRefs)
	if !got.OK {
		last := &e.repo.Ledger.Reasons[len(e.repo.Ledger.Reasons)-1]
		last.Summary = "remote " + words.Name(m.Name) + " is unreachable"
		if q.Op == probe.PushRemote {
			last.Summary += " at its push URL"
		}
		last.Hint = "check the network and your credentials, or run without --live"
		last.Message = last.Summary + ": " + last.Message
		return liveListing{}, false
	}
	live := liveListing{refs: map[string]parse.Ref{}, at: "live at " + stamp(got.Answer.Start)}
	for _, ref := range got.Value {
		if ref.ID != "" {
			live.refs[ref.Name] = ref
		}
	}
	for _, name := range slices.Sorted(maps.Keys(live.refs)) {
		if name != "HEAD" || len(live.refs) == 1 {
			what := words.Name(strings.TrimSuffix(name, "^{}")) + " on " + words.Name(m.Name) + ", " + live.at
			e.sources = append(e.sources, Source{Object: live.refs[name].Object, What: what})
		}
	}
	return live, true
}

// Listed reports whether some remote has just listed a ref of this name.
func (e *Evidence) Listed(ref string) bool {
	return slices.ContainsFunc(e.repo.Remotes, func(m *remotes.Remote) bool { return e.live[m].refs[ref].ID != "" })
}

// moved reports whether the live listing outdates a record that ref was at id:
// the ref is gone, or is at another object that is here and is evidence by
// itself. If it moved to one that is not here the record stays, as without
// --live, since only a fetch could tell more.
func (e *Evidence) moved(m *remotes.Remote, ref, id string) bool {
	mayHaveIt := func(listed liveListing) bool {
		now := listed.refs[ref].ID
		return now == id || now != "" && !e.liveHere[now]
	}
	return e.answered(m) && !mayHaveIt(e.live[m]) && !slices.ContainsFunc(e.pushedTo[m], mayHaveIt)
}

// stillThere reports whether a ref that records a remote's side outlasts the live listing.
func (e *Evidence) stillThere(ref string) bool {
	if strings.HasPrefix(ref, remotes.Prefetched) {
		return !e.repo.Live
	}
	m := e.repo.Remotes.Tracker(ref)
	return m == nil || e.repo.Subversion.Records(ref) || !e.moved(m, m.Source(ref), e.repo.ByName[ref].ID)
}

// findLiveObjects learns which of the objects that the remotes named are here.
func (e *Evidence) findLiveObjects(t *inquiry.Task) {
	ids := graph.Set{}
	for _, s := range e.sources {
		ids[s.ID] = true
	}
	e.liveHere = graph.Set{}
	if len(ids) > 0 {
		for _, object := range inquiry.Get(t, e.repo.Ledger, e.repo.Git.Question(probe.Objects, ids.Sorted()...), parse.Counted(len(ids), parse.Objects)).Value {
			e.liveHere[object.ID] = true
		}
	}
	e.sources = slices.DeleteFunc(e.sources, func(s Source) bool { return !e.liveHere[s.ID] })
}
