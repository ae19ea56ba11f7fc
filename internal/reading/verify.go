package reading

import (
	"context"
	"fmt"
	"slices"

	"github.com/converge-gate/converge-gate/internal/rules"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

// A Status is the result of verifying a transcript. Package gate documents those that [Verify] returns.
type Status string

// The results of verification.
const (
	Reproduced Status = "reproduced"
	Differs    Status = "differs"
	Damaged    Status = "damaged"
	Incomplete Status = "incomplete"
	OtherRules Status = "other-rules"
	// Intact means that a transcript of earlier rules has the expected digest, and so is the very
	// file that the earlier version wrote. It was not replayed. Only [AuditFile] returns it.
	Intact Status = "intact"
)

// ExitCode returns 0 for [Reproduced] and [Intact], 1 for [Differs] and [Damaged], else 3.
func (s Status) ExitCode() int {
	switch s {
	case Reproduced, Intact:
		return 0
	case Differs, Damaged:
		return 1
	default:
		return 3
	}
}

// A Verification says whether a transcript's verdicts follow from its answers.
type Verification struct {
	Status Status `json:"status"`
	// Outcome is the one that the transcript records.
	Outcome report.Outcome `json:"outcome"`
	// Details say what is wrong, one printable line each.
	Details []string `json:"details,omitempty"`
	// Causes say the same in fewer lines, which quote no recorded message or remedy.
	Causes []string `json:"-"`
	// Rules is the version of the rules that wrote the transcript.
	Rules int `json:"rules"`
	// ReplayWith is the commit of converge-gate that can replay a transcript of earlier rules.
	ReplayWith string `json:"replayWith,omitempty"`
	// Corrected names each false "safe" that those rules could give and later ones correct.
	Corrected []string `json:"corrected,omitempty"`
	// Replayed is what follows from the answers. It is nil if the replay did not reach its end.
	Replayed *Result `json:"-"`
}

func (v *Verification) reject(status Status, why string) {
	v.Status = status
	v.Details = append(v.Details, words.Line(why))
	v.Causes = append(v.Causes, words.Line(why))
}

// OfEarlierRules reports whether an earlier release wrote the transcript, to its end.
// This build understands all of its recorded report, but cannot confirm it.
func (v Verification) OfEarlierRules() bool { return v.ReplayWith != "" }

// Verify runs the rules again on a transcript's answers, if this build has the rules that wrote it.
func Verify(ctx context.Context, t *transcripts.Transcript) Verification {
	v := Verification{Status: Reproduced, Outcome: t.Report().Outcome, Rules: t.Run.Rules}
	earlier, released := releases[v.Rules]
	mismatch := fmt.Sprintf("it was written under rules %d, and this version has only rules %d", v.Rules, CurrentRules)
	switch {
	case t.End == nil:
		v.reject(Incomplete, "there is no end record: the run was killed, or the file was cut short")
	case v.Rules == CurrentRules:
		v.replay(ctx, t)
	case released:
		v.ReplayWith = earlier.commit
		v.Corrected = correctedSince(v.Rules)
		v.reject(OtherRules, mismatch+": to replay it, build converge-gate at the commit "+earlier.commit)
	default:
		v.reject(OtherRules, mismatch+": verify it with converge-gate "+t.Run.Gate.Version)
	}
	return v
}

func (v *Verification) replay(ctx context.Context, t *transcripts.Transcript) {
	answers := newReplayer(t)
	var header transcripts.Run
	result, err := rules.Run(ctx, answers, recordedRequest(t.Run), func(c rules.Checkout) error {
		header = withCheckout(header, c)
		return nil
	})
	switch {
	case ctx.Err() != nil:
		v.reject(Incomplete, "the replay was interrupted")
		return
	case answers.err != nil:
		v.reject(Differs, "the replay was aborted: "+answers.err.Error())
		return
	case err != nil:
		v.reject(Differs, "the replay was aborted: "+err.Error())
		return
	}
	// The reader limits the size of the recorded report. Forged answers could still give a report too large to show.
	if weight(result.Report) > 2*weight(t.Report())+16<<20 {
		v.reject(Differs, "the recorded answers give far more than is recorded")
		return
	}
	v.Replayed = &result
	if details := compare(t, result.Report); len(details) > 0 {
		v.Status = Differs
		v.Details = details
		v.Causes = []string{"the recorded report is not the one that the recorded answers give"}
	}
	if t.Run.Checkout != header.Checkout || t.Run.Git != header.Git || configFact(t.Run.Config) != configFact(header.Config) {
		v.reject(Differs, "the run record's checkout, git or config is not the one that the answers show")
	}
	if n := answers.unused; n > 0 {
		v.reject(Differs, "the rules never ask for "+words.Count(n, "recorded probe"))
	}
}

// compare lists how the recorded report differs from the replayed one: in its facts, else in its order, else in its wording.
func compare(t *transcripts.Transcript, replayed report.Report) []string {
	recorded := t.Report()
	if details := differences(facts(recorded), facts(replayed)); len(details) > 0 {
		return details
	}
	// The order matters to those who act on a report: removing a worktree also removes the nested ones listed after it.
	if !slices.EqualFunc(recorded.Sites, replayed.Sites, func(a, b report.Site) bool { return a.Path == b.Path }) {
		return []string{"the verdicts are not in the order that the rules give"}
	}
	return differences(prose(recorded), prose(replayed))
}
