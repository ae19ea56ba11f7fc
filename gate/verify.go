package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

// Verify runs the rules again on a transcript's answers, with no git, repository
// or network. It compares codes, sites, citations and outcomes, never prose. It
// checks the reasoning, not that git told the truth.
//
// [transcripts.Read] has checked the chain. Its [transcripts.ErrDamaged] is the
// status [Damaged].
func Verify(ctx context.Context, t *transcripts.Transcript) Verification {
	recorded := t.Report()
	conclude := func(s Status, details ...string) Verification { return Verification{s, recorded.Outcome, details} }
	switch {
	case t.End == nil:
		return conclude(Incomplete, "there is no end record: the run was killed, or the file was cut short")
	case t.Run.Rules != Rules:
		return conclude(OtherRules, fmt.Sprintf("it was written under rules %d, and this version has rules %d: verify it with converge-gate %s",
			t.Run.Rules, Rules, words.Line(t.Run.Gate.Version)))
	}
	replayer, r := transcripts.NewReplayer(t), &reading{request: recordedRequest(t.Run)}
	var replayed report.Report
	var err error
	inquiry.Run(ctx, replayer, func(task *inquiry.Task) {
		if err = r.open(task); err == nil {
			replayed = r.read(task)
		}
	})
	switch {
	case replayer.Err() != nil:
		return conclude(Differs, "the replay was aborted: "+replayer.Err().Error())
	case err != nil:
		return conclude(Differs, "the replay was aborted: "+words.Line(err.Error()))
	}
	details := differences(facts(recorded), facts(replayed))
	if t.Run.Checkout != r.checkout() || t.Run.Git != r.git {
		details = append(details, "the run record's checkout or git is not the one that the answers show")
	}
	if n := replayer.Unused(); n > 0 {
		details = append(details, "the rules never ask for "+words.Count(n, "recorded probe"))
	}
	if len(details) > 0 {
		return conclude(Differs, details...)
	}
	return conclude(Reproduced)
}

// facts lists what a report asserts, without its prose.
func facts(r report.Report) []string {
	all := []string{fmt.Sprintf("the outcome is %s, at %q", r.Outcome, r.Repository.Head)}
	for _, s := range r.Sites {
		dir := s.DirectoryBytes
		if s.Directory != nil && dir == nil {
			dir = []byte(*s.Directory)
		}
		all = append(all, fmt.Sprintf("%s (in %q, at %q) is %s and %s", s.Path, s.Parent, dir, s.Verdict, s.Outcome))
		if s.Proof != nil {
			all = append(all, fmt.Sprintf("%s has a proof citing %v", s.Path, s.Proof.Probes))
		}
		for _, reason := range s.Reasons {
			all = append(all, fmt.Sprintf("%s has the reason %s/%s from %s %s, citing %v (waived: %t)",
				s.Path, reason.Kind, reason.Code, reason.Site, reason.Submodule, reason.Probes, reason.Waived))
		}
	}
	for _, h := range r.Holdings {
		all = append(all, fmt.Sprintf("%s %s of %s at %q is %s %s (waived: %t)", h.Kind, h.Name, h.Site, h.Commit, h.Disposition, h.Code, h.Waived))
	}
	return all
}

func differences(recorded, replayed []string) []string {
	const most = 20
	balance := map[string]int{}
	for _, fact := range recorded {
		balance[fact]++
	}
	for _, fact := range replayed {
		balance[fact]--
	}
	var details []string
	for _, fact := range slices.Concat(recorded, replayed) {
		switch n := balance[fact]; {
		case n > 0:
			details = append(details, "recorded, but does not follow: "+words.Line(fact))
		case n < 0:
			details = append(details, "follows, but is not recorded: "+words.Line(fact))
		}
		delete(balance, fact)
	}
	if len(details) > most {
		return append(details[:most], "and "+words.Count(len(details)-most, "more difference"))
	}
	return details
}
