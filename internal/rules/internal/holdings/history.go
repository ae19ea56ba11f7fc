package holdings

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/reach"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
)

// publicRemote is the name by which a fork knows the project that it was made from.
const publicRemote = "upstream"

// A departure is all that would be pushed to one destination.
type departure struct {
	to   *destination
	tips graph.Set
	// unchosen is set if some tip goes there for lack of a setting that says where.
	unchosen bool

	// outgoing are the commits that the destination lacks. It is asked for only if one of them may be held back.
	outgoing *graph.Graph
	// These are those of them that descend from what is held back, for each cause.
	afterForced, afterPrivate, afterStash, afterDiscarded graph.Set
}

// screenHistory finds the commits of a departure that must not reach its destination.
func (l *Lister) screenHistory(t *inquiry.Task, d *departure, replaced graph.Set) {
	git := l.Forest.Root.Git()
	has, public, anywhere := graph.Set{}, graph.Set{}, graph.Set{}
	for _, id := range d.to.Has {
		has[id], public[id], anywhere[id] = true, true, true
	}
	for _, b := range l.Commits.Branches() {
		if b.Remote == publicRemote {
			public[b.ID] = true
		}
		if b.Remote != "" {
			anywhere[b.ID] = true
		}
	}
	forced := l.forcedOff(t, d.to, replaced, has)
	mayBePrivate := d.unchosen && len(anywhere) > len(public)
	if len(forced) == 0 && len(l.stashed) == 0 && len(l.discarded) == 0 && !mayBePrivate {
		return
	}
	d.outgoing = graph.Ask(t, l.asked, git, d.to.objects, d.tips, has)
	if d.outgoing == nil {
		return
	}
	d.afterForced = d.outgoing.LeadingTo(forced)
	d.afterStash = d.leadingTo(l.stashed)
	d.afterDiscarded = d.leadingTo(l.discarded)
	if !mayBePrivate {
		return
	}
	unpublished := graph.Ask(t, l.asked, git, d.to.objects, d.tips, public)
	onlyHere := graph.Ask(t, l.asked, git, d.to.objects, d.tips, anywhere)
	private := graph.Set{}
	for _, c := range d.outgoing.Listed() {
		private[c.ID] = unpublished.Has(c.ID) && !onlyHere.Has(c.ID)
	}
	d.afterPrivate = d.outgoing.LeadingTo(private)
}

// leadingTo returns the outgoing commits that are, or descend from, a commit with files to hold back.
func (d *departure) leadingTo(files map[string][]finding.Withheld) graph.Set {
	commits := graph.Set{}
	for id := range files {
		commits[id] = true
	}
	return d.outgoing.LeadingTo(commits)
}

// filesBehind returns those of the files to hold back that a push of a commit would publish.
func (d *departure) filesBehind(commit string, files map[string][]finding.Withheld) []finding.Withheld {
	var found []finding.Withheld
	d.outgoing.Visit(commit, graph.Set{}, func(c parse.Commit) bool {
		found = append(found, files[c.ID]...)
		return true
	})
	slices.SortFunc(found, func(a, b finding.Withheld) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(found)
}

// replacedValues returns the commits that a target was at before an update that may have been forced.
func (l *Lister) replacedValues(t *inquiry.Task) graph.Set {
	replaced, git := graph.Set{}, l.Forest.Root.Git()
	targets := slices.Sorted(slices.Values(l.Commits.Targets))
	if len(targets) == 0 {
		return replaced
	}
	logs := map[string][]parse.ReflogEntry{}
	for _, entry := range inquiry.Get(t, l.asked, git.Question(probe.Reflog, targets...), parse.Reflog).Value {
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
				// A clone logs no first value, so that one is only in the entry that replaced it.
				const noSuchValue = 128 // with nothing on stderr
				q := git.Question(probe.Earlier)
				q.Args = probe.ListOf(ref + "@{" + strconv.Itoa(len(log)) + "}")
				for _, id := range inquiry.Get(t, l.asked, q, parse.Lines, noSuchValue).Value {
					if parse.IsID(id) && id != entry.ID {
						replaced[id] = true
					}
				}
			}
		}
	})
	return replaced
}

// forcedOff returns the commits that the replaced values reach, and that neither a target nor the destination has now.
func (l *Lister) forcedOff(t *inquiry.Task, to *destination, replaced, has graph.Set) graph.Set {
	current := maps.Clone(has)
	for _, b := range l.Commits.Branches() {
		if m := l.trusted(func(m *reach.Remote) bool { return m.Name == b.Remote }); m != nil && l.targets[m.Tracking("refs/heads/"+b.Name)] {
			current[b.ID] = true
		}
	}
	dropped := graph.Ask(t, l.asked, l.Forest.Root.Git(), to.objects, replaced, current)
	if dropped == nil {
		return nil
	}
	starts := replaced.Sorted()
	if l.Forest.Root.Admin.Has("shallow") {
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

// judgeCommit says why a commit may not be pushed along a route, if it may not.
func (l *Lister) judgeCommit(way route, commit string) (refusal string, blockers []finding.Withheld) {
	d := l.departures[way.destination]
	switch {
	case !l.asked.Settled():
		return unanswered(l.asked), nil
	case d == nil:
	case d.afterForced[commit]:
		return "it builds on commits that a forced update took off a target, perhaps for what they hold: rebase it without them", nil
	case d.afterPrivate[commit] && !way.chosen:
		return "it builds on commits that only another remote has, which may be private: if " + way.name() +
			" may have them, name it in remote.pushDefault or the branch's pushRemote", nil
	case d.afterDiscarded[commit]:
		return "only a reflog has it, and it may have been discarded for " + finding.ListWithheld(d.filesBehind(commit, l.discarded)), nil
	case d.afterStash[commit]:
		return "", d.filesBehind(commit, l.stashed)
	}
	return "", nil
}

func unanswered(asked *inquiry.Ledger) string {
	return "it is not known what a push would publish (" + asked.Reasons[0].Message + ")"
}

func (d *destination) name() string {
	return words.Name(cmp.Or(d.Remote, d.URL, "a new remote"))
}
