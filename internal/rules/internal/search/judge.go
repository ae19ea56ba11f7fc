package search

import (
	"cmp"
	"slices"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// A repository is one that was read.
type repository struct {
	finding.Judged
	ledger inquiry.Ledger
	brief  brief
}

// Judge puts a command to every repository, and returns the outcome with a site for each.
// The first site is the directory itself.
func (s *Search) Judge(t *inquiry.Task, command report.Command) (report.Outcome, []report.Site) {
	sound := slices.DeleteFunc(slices.Clone(s.Repositories), func(r finding.Repository) bool { return r.Stray })
	read := s.readAll(t, command, sound)
	read = append(read, s.readAll(t, command, s.passedOver(command, read))...)
	slices.SortFunc(read, func(a, b *repository) int {
		return cmp.Or(worstFirst(a.Outcome, b.Outcome), paths.Compare(a.Dir, b.Dir))
	})
	outcome := report.Unknown
	if len(read) > 0 && (len(s.Unread) == 0 || read[0].Outcome.ExitCode() != 0) {
		outcome = read[0].Outcome
	}
	if len(read) == 0 {
		s.top.Add(verdict.Reason{
			Code: verdict.GitRefused, Tag: verdict.NoRepository, Summary: "no repository",
			Message: "there is no repository under " + words.Name(s.Dir),
		}, s.top.Answers...)
	}
	for _, r := range read {
		s.Judged = append(s.Judged, r.Judged)
	}
	return outcome, s.sites(outcome, read)
}

func worstFirst(a, b report.Outcome) int {
	exits := []int{1, 3, 0}
	return slices.Index(exits, a.ExitCode()) - slices.Index(exits, b.ExitCode())
}

func (s *Search) readAll(t *inquiry.Task, command report.Command, found []finding.Repository) []*repository {
	var read []*repository
	inquiry.Each(t, found, func(t *inquiry.Task, f finding.Repository) {
		r := &repository{Judged: finding.Judged{Dir: f.Dir}, ledger: inquiry.Ledger{Site: s.name(f.Dir)}}
		read = append(read, r)
		if command == report.RemovableCommand {
			q := r.ledger.About(probe.Reading, f.Dir, string(command))
			q.Input = string(probe.ListOf(f.Paths()...))
			r.take(r.ask(t, q))
		} else {
			r.check(t, s.Dir)
		}
	})
	return read
}

func (s *Search) name(dir string) string {
	rel, _ := paths.Rel(s.Dir, dir)
	return words.Name(rel)
}

func (r *repository) ask(t *inquiry.Task, q probe.Question) inquiry.Got[brief] {
	return inquiry.Get(t, &inquiry.Ledger{Site: q.Site}, q, parseBrief)
}

// take makes a reading the repository's answer.
func (r *repository) take(got inquiry.Got[brief]) {
	if !got.OK {
		r.doubt(verdict.GitRefused, words.Line(cmp.Or(got.Answer.Stderr, "its reading gave no answer")), got.Answer)
		return
	}
	r.brief, r.Outcome = got.Value, got.Value.outcome
	r.ledger.Answers = append(r.ledger.Answers, got.Answer)
	for _, reason := range got.Value.reasons {
		reason.Summary = string(reason.Code)
		reason.Hint = "it may have more of this kind: " + r.brief.where()
		r.ledger.Add(reason, got.Answer)
	}
}

func (b brief) where() string {
	switch {
	case b.digest == "":
		return "its reading left no transcript"
	case b.transcript == "":
		return "its own transcript has the digest " + words.Line(b.digest)
	}
	return "its own transcript is " + words.Name(b.transcript) + ", with the digest " + words.Line(b.digest)
}

func (r *repository) doubt(code verdict.Code, message string, from ...probe.Answer) {
	r.Doubts = append(r.Doubts, message)
	r.ledger.Add(verdict.Reason{Code: code, Summary: "in doubt", Message: message}, from...)
}

// check reads a repository as one that would be wiped with all of dir.
//
// A remote under dir proves nothing then, so the commits that rest on it look
// unpushed. They need not be lost, since that remote may be pushed itself. So a
// second reading, of the repository alone, tells the work that is only here from
// the work that only such a remote has. The latter is a doubt, and never a pass.
func (r *repository) check(t *inquiry.Task, dir string) {
	const check = string(report.CheckCommand)
	wiped := r.ask(t, r.ledger.About(probe.Reading, r.Dir, check, dir))
	if !wiped.OK || wiped.Value.outcome == report.Converged || len(wiped.Value.distrusted) == 0 {
		r.take(wiped)
		return
	}
	alone := r.ask(t, r.ledger.About(probe.Reading, r.Dir, check))
	wipedToo := slices.DeleteFunc(slices.Clone(wiped.Value.distrusted), func(name string) bool {
		return !alone.OK || slices.Contains(alone.Value.distrusted, name)
	})
	// No remote has an ignored file, so such a finding is no doubt.
	losesFiles := slices.ContainsFunc(wiped.Value.reasons, func(r verdict.Reason) bool { return r.Code == verdict.Ignored && !r.Waived })
	r.Alone = len(wipedToo) > 0 && !losesFiles
	if r.Alone {
		r.take(alone)
	} else {
		r.take(wiped)
	}
	for _, name := range wipedToo {
		r.doubt(verdict.OutOfSight, name+" lies under this directory, and would be wiped too", wiped.Answer, alone.Answer)
	}
	if r.Outcome == report.Converged {
		r.Outcome = report.Unknown
	}
}

// passedOver returns the directories with a .git that no reading has answered for.
func (s *Search) passedOver(command report.Command, read []*repository) []finding.Repository {
	answered, passed := map[string]bool{}, map[string]bool{}
	for _, r := range read {
		passed[r.Dir] = r.brief.outcome.ExitCode() == 0
		for _, dir := range r.brief.answered {
			answered[dir] = true
		}
	}
	var left []finding.Repository
	for _, r := range s.Repositories {
		switch {
		case r.Stray:
			left = append(left, r)
		case passed[r.Dir] && command == report.CheckCommand:
			for _, dir := range r.Worktrees {
				left = append(left, finding.Repository{Dir: dir})
			}
		}
	}
	return slices.DeleteFunc(left, func(r finding.Repository) bool { return answered[r.Dir] })
}
