package trash

import (
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/journal"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/reach"
	"github.com/converge-gate/converge-gate/internal/rules/internal/survey"
	"github.com/converge-gate/converge-gate/internal/rules/plan"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// Appraise describes each entry, with the work that exists nowhere else. It goes by today's
// evidence: a commit that was on a remote when it was trashed may have been deleted there since.
func Appraise(t *inquiry.Task, s *survey.Result, entries []*Entry) []plan.Entry {
	byID := map[string]plan.Entry{}
	inquiry.Each(t, entries, func(t *inquiry.Task, e *Entry) { byID[e.id] = appraiseEntry(t, s, e) })
	all := []plan.Entry{}
	for _, e := range entries {
		all = append(all, byID[e.id])
	}
	return all
}

func appraiseEntry(t *inquiry.Task, s *survey.Result, e *Entry) plan.Entry {
	shown := plan.Entry{ID: e.id, Time: e.journal.Time, Bytes: e.measure(t), Holds: finding.Messages(e.ledger.Reasons), Guard: e.whyProtected()}
	for i, w := range e.journal.Worktrees {
		if !e.hasWorktree(i) {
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
			for _, message := range surveyAgain(t, s, e.dir+"/"+strconv.Itoa(i)+"/"+string(gitDir), name+"/"+words.Name(string(gitDir))) {
				shown.Holds = append(shown.Holds, "of "+name+": "+message)
			}
		}
	}
	for _, b := range e.journal.Branches {
		if !branchExists(s, b) {
			shown.Branches = append(shown.Branches, finding.BranchName(string(b.Name)))
		}
	}
	for _, ref := range e.journal.Pruned {
		shown.Branches = append(shown.Branches, words.Name(strings.TrimPrefix(string(ref.Name), "refs/remotes/")))
	}
	shown.Holds = append(shown.Holds, commitsAtRisk(s, e)...)
	if !e.parts[journal.Done] && len(e.parts) > 0 {
		shown.Holds = append(shown.Holds, "what an interrupted run left: converge-gate undo "+e.id+" puts it right")
	}
	return shown
}

// whyProtected says why "trash empty" deletes the entry only when it is named. It returns "" for an ordinary entry.
func (e *Entry) whyProtected() string {
	has := func(test func(finding.Finding) bool) bool { return slices.ContainsFunc(e.ledger.Reasons, test) }
	switch {
	case has(func(f finding.Finding) bool { return !f.Code.Waivable() }):
		return "it could not be read"
	case has(func(f finding.Finding) bool { return f.Tag == verdict.Trash && f.Code != verdict.Squashed }):
		return "it holds work that was waived"
	case has(func(f finding.Finding) bool { return len(f.All) > 0 && f.All[0].Precious }):
		return "it holds a key, a database, a .env file or the like"
	case !e.parts[journal.Done] && len(e.parts) > 0:
		return "its run was interrupted"
	}
	return ""
}

// measure returns the entry's size. No decision depends on it, so a size that cannot be had is zero.
func (e *Entry) measure(t *inquiry.Task) (bytes int64) {
	l := &inquiry.Ledger{Site: e.ledger.Site}
	for _, share := range l.Measure(t, e.dir).Value.Shares {
		bytes += share.Bytes
	}
	return bytes
}

// commitsAtRisk names the commits that the entry's refs keep, and that no remote is known to have.
func commitsAtRisk(s *survey.Result, e *Entry) []string {
	if commits := s.Commits.Sites[s.Forest.Root]; commits == nil || slices.ContainsFunc(commits.Reasons, func(f finding.Finding) bool {
		return !f.Code.Waivable() || f.Code == verdict.Busy
	}) {
		return []string{"commits that could not be judged"}
	}
	var ids []string
	for _, ref := range s.Commits.Refs() {
		name, isPin := strings.CutPrefix(ref.Name, journal.Refs+e.id+"/")
		proved := slices.ContainsFunc(s.Commits.Pins, func(pin *reach.Tip) bool {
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

// surveyAgain returns what would be lost with a submodule's or nested clone's git directory that
// lies in the trash. It surveys that directory like a submodule which is not checked out.
func surveyAgain(t *inquiry.Task, s *survey.Result, gitDir, label string) []string {
	root := s.Forest.Root
	inner := s.AskInner(t, root.Ledger(), forest.Clone{Dir: gitDir, Common: gitDir, Start: gitDir, Super: root, Label: label})
	if inner.Forest == nil {
		return finding.Messages(inner.Unopened)
	}
	Count(t, inner)
	var findings []finding.Finding
	for _, site := range inner.Forest.Sites {
		findings = append(findings, inner.Judge(site).Findings...)
	}
	return finding.Messages(findings)
}
