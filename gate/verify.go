package gate

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
	"github.com/converge-gate/converge-gate/verdict"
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
	case ctx.Err() != nil:
		return conclude(Incomplete, "the replay was interrupted")
	case replayer.Err() != nil:
		return conclude(Differs, "the replay was aborted: "+replayer.Err().Error())
	case err != nil:
		return conclude(Differs, "the replay was aborted: "+words.Line(err.Error()))
	}
	details := differences(facts(recorded), facts(replayed))
	// The order matters to those who act on a report: a parent takes along the sites after it.
	if len(details) == 0 && !slices.EqualFunc(recorded.Sites, replayed.Sites, func(a, b report.Site) bool { return a.Path == b.Path }) {
		details = append(details, "the verdicts are not in the order that the rules give")
	}
	if t.Run.Checkout != r.checkout() || t.Run.Git != r.git || configFact(t.Run.Config) != configFact(r.config) {
		details = append(details, "the run record's checkout, git or config is not the one that the answers show")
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
	all := []string{fmt.Sprintf("the outcome is %s, for %q at %q on %q", r.Outcome, viaJSON(&r.Repository.Path), r.Repository.Head, r.Repository.Branch)}
	if r.Space != nil {
		all = append(all, fmt.Sprintf("%d of %d bytes are removable", r.Space.Removable, r.Space.Total))
	}
	for _, s := range r.Sites {
		all = append(all,
			fmt.Sprintf("%s has the verdict %s and the outcome %s", s.Path, s.Verdict, s.Outcome),
			fmt.Sprintf("%s is a %s in %q, at %q on %q", s.Path, s.Kind, s.Parent, s.Head, s.Branch),
			fmt.Sprintf("%s has the directory %q%s, the recorded path %q and the git directory %q",
				s.Path, viaJSON(s.Directory), s.DirectoryBytes, viaJSON(s.RecordedPath), viaJSON(s.AdminDir)))
		if s.Bytes != nil {
			all = append(all, fmt.Sprintf("%s has %d bytes", s.Path, *s.Bytes))
		}
		if s.Proof != nil {
			all = append(all, fmt.Sprintf("%s has a proof citing %v", s.Path, s.Proof.Probes))
		}
		all = append(all, reasonFacts(s.Path, s.Reasons)...)
		for i, a := range s.Answers {
			question := fmt.Sprintf("question %d of %s", i+1, s.Path)
			all = append(all, fmt.Sprintf("%s cites %v (settled: %t)", question, a.Found.Probes, a.Settled))
			all = append(all, reasonFacts(question, a.Reasons)...)
		}
	}
	for _, h := range r.Holdings {
		all = append(all, fmt.Sprintf("%s %s of %s at %q is %s (code: %q, waived: %t)",
			h.Kind, h.Name, path.Join(h.Site, h.Submodule), h.Commit, h.Disposition, h.Code, h.Waived))
	}
	return all
}

func reasonFacts(owner string, reasons []verdict.Reason) []string {
	var all []string
	for _, r := range reasons {
		all = append(all, fmt.Sprintf("%s has the reason %s/%s from %s%s, citing %v (count: %d, waived: %t)",
			owner, r.Kind, r.Code, r.Site, strings.TrimSuffix(" submodule "+r.Submodule, " submodule "), r.Probes, r.Count, r.Waived))
	}
	return all
}

func configFact(c *report.Config) string {
	if c == nil {
		return ""
	}
	return viaJSON(new(fmt.Sprint(c.Source, c.Values)))
}

// viaJSON returns a string as it comes back from JSON, which replaces each byte that is not UTF-8.
func viaJSON(s *string) string {
	if s == nil {
		return ""
	}
	return string([]rune(*s))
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
