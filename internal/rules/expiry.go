package rules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/journal"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/reach"
	"github.com/converge-gate/converge-gate/internal/rules/plan"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// expire plans to remove each old entry that holds nothing, by today's evidence and not by that of its run.
func (c *cleaner) expire(t *inquiry.Task, entries []*trashEntry) {
	old := slices.DeleteFunc(slices.Clone(entries), func(e *trashEntry) bool { return c.now.Sub(e.journal.Time) <= plan.Retention })
	for _, e := range c.appraise(t, c.found, old) {
		if len(e.Holds) > 0 {
			c.plan.Stays = append(c.plan.Stays, plan.Stay{Kind: plan.EntryKind, Name: e.ID, Why: e.Holds[0]})
			continue
		}
		c.plan.Expired = append(c.plan.Expired, e)
		c.plan.Frees += e.Bytes
	}
}

// appraise says of each entry what only it holds.
func (r *reading) appraise(t *inquiry.Task, s *survey, entries []*trashEntry) []plan.Entry {
	byID := map[string]plan.Entry{}
	inquiry.Each(t, entries, func(t *inquiry.Task, e *trashEntry) { byID[e.id] = r.appraiseEntry(t, s, e) })
	all := []plan.Entry{}
	for _, e := range entries {
		all = append(all, byID[e.id])
	}
	return all
}

func (r *reading) appraiseEntry(t *inquiry.Task, s *survey, e *trashEntry) plan.Entry {
	shown := plan.Entry{ID: e.id, Time: e.journal.Time, Bytes: e.measure(t), Holds: messages(e.ledger.Reasons), Guard: e.guard()}
	for i, w := range e.journal.Worktrees {
		if !e.holds(i) {
			continue
		}
		name := words.Name(string(w.Path))
		shown.Worktrees = append(shown.Worktrees, name)
		for _, hold := range w.Holds {
			if hold.Code == "" {
				shown.Holds = append(shown.Holds, "of "+name+": "+words.Line(hold.Message))
			}
		}
		for _, gitDir := range w.Repositories {
			for _, message := range r.proveAgain(t, e.dir+"/"+strconv.Itoa(i)+"/"+string(gitDir), name+"/"+words.Name(string(gitDir))) {
				shown.Holds = append(shown.Holds, "of "+name+": "+message)
			}
		}
	}
	for _, b := range e.journal.Branches {
		if !isBack(s, b) {
			shown.Branches = append(shown.Branches, branchName(string(b.Name)))
		}
	}
	for _, ref := range e.journal.Pruned {
		shown.Branches = append(shown.Branches, words.Name(strings.TrimPrefix(string(ref.Name), "refs/remotes/")))
	}
	shown.Holds = append(shown.Holds, r.unprovedPins(s, e)...)
	if !e.has[journal.Done] && len(e.has) > 0 {
		shown.Holds = append(shown.Holds, "what an interrupted run left: converge-gate undo "+e.id+" puts it right")
	}
	return shown
}

// guard says why an entry is not emptied along with the others.
func (e *trashEntry) guard() string {
	has := func(test func(finding.Finding) bool) bool { return slices.ContainsFunc(e.ledger.Reasons, test) }
	switch {
	case has(func(f finding.Finding) bool { return !f.Code.Waivable() }):
		return "it could not be read"
	case has(func(f finding.Finding) bool { return f.Tag == verdict.Trash && f.Code != verdict.Squashed }):
		return "it holds work that was waived"
	case has(func(f finding.Finding) bool { return len(f.All) > 0 && f.All[0].Precious }):
		return "it holds a key, a database, a .env file or the like"
	case !e.has[journal.Done] && len(e.has) > 0:
		return "its run was interrupted"
	}
	return ""
}

// measure gives zero for a size that cannot be had, since no judgment rests on it.
func (e *trashEntry) measure(t *inquiry.Task) (bytes int64) {
	l := &inquiry.Ledger{Site: e.ledger.Site}
	q := l.About(probe.Measure, "")
	q.Input = string(probe.ListOf(e.dir))
	for _, share := range inquiry.Get(t, l, q, parse.Measure(1)).Value.Shares {
		bytes += share.Bytes
	}
	return bytes
}

// unprovedPins names the commits of an entry that are not shown to be elsewhere.
func (r *reading) unprovedPins(s *survey, e *trashEntry) []string {
	if commits := s.commits.Sites[s.forest.Root]; commits == nil || slices.ContainsFunc(commits.Reasons, func(f finding.Finding) bool {
		return !f.Code.Waivable() || f.Code == verdict.Busy
	}) {
		return []string{"commits that could not be judged"}
	}
	var ids []string
	for _, ref := range s.commits.Refs() {
		name, isPin := strings.CutPrefix(ref.Name, journal.Refs+e.id+"/")
		proved := slices.ContainsFunc(s.commits.Pins, func(pin *reach.Tip) bool {
			return pin.Ref == ref.Name && pin.Code == "" && (pin.Disposition == report.Integrated || pin.Disposition == report.Published)
		})
		if isPin && !strings.HasPrefix(name, journal.Log) && !proved {
			ids = append(ids, words.Short(ref.ID))
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return []string{"commits that no remote is known to have, up to " + words.Some(ids)}
}

// proveAgain reads a git directory in the trash as that of a submodule which is not checked out.
func (r *reading) proveAgain(t *inquiry.Task, gitDir, label string) []string {
	root := r.forest.Root
	clone := forest.Clone{Dir: gitDir, Common: gitDir, Start: gitDir, Super: root, Label: label}
	l := root.Ledger()
	if !clone.Configure(t, l) {
		return messages(l.Reasons)
	}
	s := r.survey(t, forest.Find(t, clone, r.forest.Layout), scope{covers: everything, shared: true}, r.directories())
	r.countTrash(t, s)
	var findings []finding.Finding
	for _, site := range s.forest.Sites {
		findings = append(findings, s.judgment(site).findings...)
	}
	return messages(findings)
}
