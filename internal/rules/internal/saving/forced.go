package saving

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// forcedOff returns the commits that a forced update took off a branch of a remote, perhaps to be rid
// of a secret. The reflog of the tracking ref has the branch's earlier values:
//
//	A---B---C    origin/login@{1}
//	     \
//	      D      origin/login
//
// C was forced off. A branch that was deleted has forced nothing off, since its tracking ref either
// still reaches all of its commits or has gone with its reflog.
func (p *Planner) forcedOff(t *inquiry.Task, d *departure, has graph.Set) graph.Set {
	tracking := p.trackingRefs(d)
	replaced, current := p.replacedValues(t, d, slices.Sorted(maps.Keys(tracking))), maps.Clone(has)
	for _, id := range tracking {
		current[id] = true
	}
	dropped := p.commitsBetween(t, d, replaced, current)
	if dropped == nil {
		return nil
	}
	starts := replaced.Sorted()
	if p.Forest.Root.Admin.Has("shallow") {
		// A fetch with --depth cuts the new value off from the old one, and so looks forced.
		joined := graph.Set{}
		for _, c := range dropped.Listed() {
			joined[c.ID] = slices.ContainsFunc(c.Parents, func(parent string) bool { return !dropped.Has(parent) })
		}
		connected := dropped.LeadingTo(joined)
		starts = slices.DeleteFunc(starts, func(id string) bool { return !connected[id] })
	}
	return dropped.Reach(starts...)
}

// trackingRefs returns the commit of each tracking ref of a trusted remote's branch.
func (p *Planner) trackingRefs(d *departure) map[string]string {
	tracking := map[string]string{}
	for _, ref := range p.Commits.Refs() {
		for _, m := range p.Commits.Remotes {
			if m.Trusted() && ref.Target == "" && strings.HasPrefix(m.RemoteRef(ref.Name), "refs/heads/") {
				tracking[ref.Name] = ref.ID
			}
		}
	}
	return tracking
}

// replacedValues returns the commits that tracking refs were at before an update that may have been forced.
func (p *Planner) replacedValues(t *inquiry.Task, d *departure, tracking []string) graph.Set {
	replaced := graph.Set{}
	if len(tracking) == 0 {
		return replaced
	}
	logs := map[string][]parse.ReflogEntry{}
	for _, entry := range inquiry.Get(t, p.asked, p.Forest.Root.Git().Question(probe.Reflog, tracking...), parse.Reflog).Value {
		logs[entry.Ref] = append(logs[entry.Ref], entry)
	}
	inquiry.Each(t, slices.Sorted(maps.Keys(logs)), func(t *inquiry.Task, ref string) {
		log := logs[ref] // the newest first
		for i, entry := range log {
			// A fetch says what kind of update it made. A push does not.
			switch {
			case strings.HasSuffix(entry.Message, ": fast-forward"), strings.HasSuffix(entry.Message, ": storing head"):
			case i+1 < len(log):
				replaced[log[i+1].ID] = true
			default:
				if id := p.valueBefore(t, ref, len(log)); id != "" && id != entry.ID {
					replaced[id] = true
				}
			}
		}
	})
	return replaced
}

// valueBefore returns what a ref was before the oldest of its reflog's entries, or "" if that entry
// made it. A clone logs no first value, so that one is only in the entry that replaced it.
func (p *Planner) valueBefore(t *inquiry.Task, ref string, entries int) string {
	const noSuchValue = 128 // with nothing on stderr
	q := p.Forest.Root.Git().Question(probe.Earlier)
	q.Args = probe.ListOf(ref + "@{" + strconv.Itoa(entries) + "}")
	for _, id := range inquiry.Get(t, p.asked, q, parse.Lines, noSuchValue).Value {
		if parse.IsID(id) {
			return id
		}
	}
	return ""
}
