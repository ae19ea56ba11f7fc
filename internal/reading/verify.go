package reading

import (
	"context"
	"fmt"
	"slices"

	"github.com/converge-gate/converge-gate/internal/rules"
	"github.com/converge-gate/converge-gate/internal/rules/version"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

// A Status is the result of verifying a transcript. Package gate documents each.
type Status string

// The results of verification.
const (
	Reproduced Status = "reproduced"
	Differs    Status = "differs"
	Damaged    Status = "damaged"
	Incomplete Status = "incomplete"
	OtherRules Status = "other-rules"
)

// ExitCode returns 0 for [Reproduced], 1 for [Differs] and [Damaged], else 3.
func (s Status) ExitCode() int {
	switch s {
	case Reproduced:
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
	// Rules is the version that wrote the transcript, under which it is replayed.
	Rules int `json:"rules"`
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

// Verify runs the rules that wrote a transcript again on its answers.
func Verify(ctx context.Context, t *transcripts.Transcript) Verification {
	v := Verification{Status: Reproduced, Outcome: t.Report().Outcome, Rules: t.Run.Rules}
	switch written := version.Version(t.Run.Rules); {
	case t.End == nil:
		v.reject(Incomplete, "there is no end record: the run was killed, or the file was cut short")
	case !written.Known():
		v.reject(OtherRules, fmt.Sprintf("it was written under rules %d, and this version has rules %d to %d: verify it with converge-gate %s",
			written, version.First, version.Current, t.Run.Gate.Version))
	default:
		v.Corrected = written.CorrectedLater()
		v.replay(ctx, t)
	}
	return v
}

func (v *Verification) replay(ctx context.Context, t *transcripts.Transcript) {
	replayer := transcripts.NewReplayer(t)
	var header transcripts.Run
	result, err := rules.Run(ctx, replayer, recordedRequest(t.Run), func(c rules.Checkout) error {
		header = withCheckout(header, c)
		return nil
	})
	switch {
	case ctx.Err() != nil:
		v.reject(Incomplete, "the replay was interrupted")
		return
	case replayer.Err() != nil:
		v.reject(Differs, "the replay was aborted: "+replayer.Err().Error())
		return
	case err != nil:
		v.reject(Differs, "the replay was aborted: "+err.Error())
		return
	}
	// The reader has bounded the record. Nothing bounds what forged answers give, and no view could lay it out.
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
	if n := replayer.Unused(); n > 0 {
		v.reject(Differs, "the rules never ask for "+words.Count(n, "recorded probe"))
	}
}

// compare returns the gravest kind of difference that there is between the record and the replay.
func compare(t *transcripts.Transcript, replayed report.Report) []string {
	recorded := t.Report()
	if details := differences(facts(recorded), facts(replayed)); len(details) > 0 {
		return details
	}
	// The order matters to those who act on a report: a parent takes along the sites after it.
	if !slices.EqualFunc(recorded.Sites, replayed.Sites, func(a, b report.Site) bool { return a.Path == b.Path }) {
		return []string{"the verdicts are not in the order that the rules give"}
	}
	// Earlier rules keep their judgments, but not their wording.
	if version.Version(t.Run.Rules) != version.Current {
		return nil
	}
	return differences(prose(recorded), prose(replayed))
}
