package saving

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// A movedRef is the tracking ref of a remote's branch, with the values that it no longer has.
type movedRef struct {
	name string
	// now is the commit that the branch is at. For a branch that was deleted it is the last one known.
	now string
	// replaced are the commits that it was at before an update that may have been forced.
	replaced graph.Set
}

// forcedOff returns the commits that a forced update took off a branch of a remote, perhaps to be rid
// of a secret. The reflog of the tracking ref has the branch's earlier values:
//
//	A---B---C    origin/login@{1}
//	     \
//	      D      origin/login
//
// C was forced off. Deleting a branch forces nothing off, so its commits are pushed again.
func (p *Planner) forcedOff(t *inquiry.Task, d *departure, has graph.Set) graph.Set {
	moved := p.movedRefs(t)
	values, current := graph.Set{}, maps.Clone(has)
	for _, ref := range moved {
		maps.Copy(values, ref.replaced)
		values[ref.now] = true
	}
	for _, b := range p.Commits.Branches() {
		if m := p.remote(b.Remote); m != nil && p.targets[m.Tracking("refs/heads/"+b.Name)] {
			current[b.ID] = true
		}
	}
	lacking := p.commitsBetween(t, d, values, current)
	if lacking == nil {
		return nil
	}
	forced := graph.Set{}
	inquiry.Each(t, moved, func(t *inquiry.Task, ref *movedRef) {
		dropped := lacking.Reach(p.connected(lacking, ref.replaced)...)
		for id := range lacking.Reach(ref.now) {
			delete(dropped, id)
		}
		if len(dropped) > 0 && !p.targets[ref.name] && has[ref.now] {
			p.forgiveRebased(t, d, ref, dropped)
		}
		maps.Copy(forced, dropped)
	})
	return forced
}

// connected leaves out, in a shallow clone, the commits that share no history with what the remote has.
// A fetch with --depth cuts the new value off from the old one, and so looks forced.
func (p *Planner) connected(lacking *graph.Graph, commits graph.Set) []string {
	if !p.Forest.Root.Admin.Has("shallow") {
		return commits.Sorted()
	}
	joined := graph.Set{}
	for _, c := range lacking.Listed() {
		joined[c.ID] = slices.ContainsFunc(c.Parents, func(parent string) bool { return !lacking.Has(parent) })
	}
	connected := lacking.LeadingTo(joined)
	return slices.DeleteFunc(commits.Sorted(), func(id string) bool { return !connected[id] })
}

// forgiveRebased takes out of dropped each commit whose files, as it wrote them, are in the commits that
// replaced it. That is what a plain rebase leaves, and pushing it publishes no file that the branch lacks.
// So a stash entry or a second branch that was made before the rebase can still be saved.
func (p *Planner) forgiveRebased(t *inquiry.Task, d *departure, ref *movedRef, dropped graph.Set) {
	earlier := maps.Clone(ref.replaced)
	// A push does not say whether it was forced, so some of the replaced values are ancestors of the present one.
	maps.DeleteFunc(earlier, func(id string, _ bool) bool { return !dropped[id] })
	for _, target := range p.Commits.Targets {
		if id := p.refAt(target); id != "" {
			earlier[id] = true
		}
	}
	commits := p.idsBetween(t, d, graph.Set{ref.now: true}, earlier).Sorted()
	diffs := graph.AskWrites(t, p.asked, p.Forest.Root.Git(), append(commits, dropped.Sorted()...)).Value
	kept := graph.Set{}
	for _, diff := range diffs {
		for _, w := range diff.Writes {
			if !dropped[diff.Commit] {
				kept[w.After.ID+" "+w.Path] = true
			}
		}
	}
	for _, diff := range diffs {
		isLost := func(w parse.Write) bool { return !kept[w.After.ID+" "+w.Path] }
		// Git lists no writes for a merge, so nothing is known of one.
		if len(diff.Writes) > 0 && !slices.ContainsFunc(diff.Writes, isLost) {
			delete(dropped, diff.Commit)
		}
	}
}

// movedRefs returns the tracking refs of the trusted remotes' branches that may have been forced.
func (p *Planner) movedRefs(t *inquiry.Task) []*movedRef {
	listed := map[string]string{}
	for _, b := range p.Commits.Branches() {
		listed[b.Remote+" refs/heads/"+b.Name] = b.ID
	}
	var refs []*movedRef
	var names []string
	for _, ref := range p.Commits.Refs() {
		for _, m := range p.Commits.Remotes {
			branch := m.RemoteRef(ref.Name)
			if !m.Trusted() || ref.Target != "" || !strings.HasPrefix(branch, "refs/heads/") {
				continue
			}
			moved := &movedRef{name: ref.Name, now: cmp.Or(listed[m.Name+" "+branch], ref.ID), replaced: graph.Set{}}
			if moved.now != ref.ID {
				moved.replaced[ref.ID] = true // the remote has moved since the last fetch
			}
			refs, names = append(refs, moved), append(names, ref.Name)
			break
		}
	}
	if len(refs) == 0 {
		return nil
	}
	logs := map[string][]parse.ReflogEntry{}
	for _, entry := range inquiry.Get(t, p.asked, p.Forest.Root.Git().Question(probe.Reflog, names...), parse.Reflog).Value {
		logs[entry.Ref] = append(logs[entry.Ref], entry)
	}
	inquiry.Each(t, refs, func(t *inquiry.Task, ref *movedRef) { p.addReplaced(t, ref, logs[ref.name]) })
	return slices.DeleteFunc(refs, func(ref *movedRef) bool { return len(ref.replaced) == 0 })
}

// addReplaced goes through a tracking ref's reflog, which has the newest entry first.
func (p *Planner) addReplaced(t *inquiry.Task, ref *movedRef, log []parse.ReflogEntry) {
	for i, entry := range log {
		// A fetch says what kind of update it made. A push does not.
		switch {
		case strings.HasSuffix(entry.Message, ": fast-forward"), strings.HasSuffix(entry.Message, ": storing head"):
		case i+1 < len(log):
			ref.replaced[log[i+1].ID] = true
		default:
			if id := p.valueBefore(t, ref.name, len(log)); id != "" && id != entry.ID {
				ref.replaced[id] = true
			}
		}
	}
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
