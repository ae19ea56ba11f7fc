package reach

import (
	"maps"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/parse"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
)

// askLive lists each trusted remote's refs. One that does not answer is a reason
// at every site, and its tracking refs still show what is certainly unpushed.
func (r *Result) askLive(t *inquiry.Task) {
	if !r.rules.Live {
		return
	}
	local := set{}
	for _, s := range r.forest.Config.Value {
		if (s.Scope == "local" || s.Scope == "worktree") && (s.Section == "credential" || s.Key == "sshcommand") {
			local[s.Section+"."+s.Key] = true
		} else if s.Key == "savecookies" {
			local["http."+s.Sub+".savecookies"] = true
		}
	}
	inquiry.Each(t, r.Remotes, func(t *inquiry.Task, m *Remote) {
		if m.Distrust != "" {
			return
		}
		q := r.git.Question(probe.Remote)
		q.Args = probe.ListOf(append([]string{m.Name}, local.sorted()...)...)
		got := inquiry.Get(t, r.common, q, parse.RemoteRefs)
		if !got.OK {
			last := &r.common.Reasons[len(r.common.Reasons)-1]
			last.Summary, last.Hint = "remote "+words.Name(m.Name)+" is unreachable", "check the network and your credentials, or run without --live"
			last.Message = last.Summary + ": " + last.Message
			return
		}
		m.live, m.liveAt = map[string]parse.Ref{}, "live at "+stamp(got.Answer.Start)
		for _, ref := range got.Value {
			if ref.ID != "" {
				m.live[ref.Name] = ref
			}
		}
		for _, name := range slices.Sorted(maps.Keys(m.live)) {
			if name != "HEAD" || len(m.live) == 1 {
				what := words.Name(strings.TrimSuffix(name, "^{}")) + " on " + words.Name(m.Name) + ", " + m.liveAt
				r.evidence.sources = append(r.evidence.sources, source{Object: m.live[name].Object, what: what})
			}
		}
	})
	r.findLiveObjects(t)
}

// moved reports whether the live listing outdates a record that ref was at id:
// the ref is gone, or is at another object that is here and is evidence by
// itself. If it moved to one that is not here the record stays, as without
// --live, since only a fetch could tell more.
func (m *Remote) moved(ref, id string, here set) bool {
	now := m.live[ref].ID
	return m.live != nil && now != id && (now == "" || here[now])
}

// stillThere reports whether a ref that records a remote's side outlasts the live listing.
func (r *Result) stillThere(ref string) bool {
	if hasPrefix(ref, prefetched) {
		return !r.rules.Live
	}
	m := r.tracker(ref)
	return m == nil || !m.moved(m.source(ref), r.byName[ref].ID, r.evidence.liveHere)
}

// findLiveObjects learns which of the objects that the remotes named are here.
func (r *Result) findLiveObjects(t *inquiry.Task) {
	ids := set{}
	for _, s := range r.evidence.sources {
		ids[s.ID] = true
	}
	r.evidence.liveHere = set{}
	if len(ids) > 0 {
		for _, object := range inquiry.Get(t, r.common, r.git.Question(probe.Objects, ids.sorted()...), parse.Counted(len(ids), parse.Objects)).Value {
			r.evidence.liveHere[object.ID] = true
		}
	}
	r.evidence.sources = slices.DeleteFunc(r.evidence.sources, func(s source) bool { return !r.evidence.liveHere[s.ID] })
}
