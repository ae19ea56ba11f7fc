package gate

import (
	"context"

	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

// A Status is the result of verifying a transcript.
type Status string

// The results of verification.
const (
	// Reproduced means that the recorded verdicts follow from the recorded answers.
	Reproduced Status = "reproduced"
	// Differs means that they do not.
	Differs Status = "differs"
	// Damaged means that the records are not as they were written.
	Damaged Status = "damaged"
	// Incomplete means that the run did not finish.
	Incomplete Status = "incomplete"
	// OtherRules means that earlier or later rules than [Rules] wrote the transcript, so it was not replayed.
	OtherRules Status = "other-rules"
)

// ExitCode returns 0 for [Reproduced], 1 for [Differs] and [Damaged], else 3.
func (s Status) ExitCode() int {
	return reading.Status(s).ExitCode()
}

// A Verification says whether a transcript's verdicts follow from its answers.
type Verification struct {
	Status Status `json:"status"`
	// Outcome is the one that the transcript records.
	Outcome report.Outcome `json:"outcome"`
	// Details say what is wrong, one printable line each.
	Details []string `json:"details,omitempty"`
	// Corrected is set for a transcript of earlier rules. It names each kind of false
	// pass that those rules could give, and that has been corrected since.
	Corrected []string `json:"corrected,omitempty"`
}

// Verify runs the rules again on a transcript's answers, with no git, repository
// or network, and compares the whole report with the recorded one. It checks the
// reasoning, not that git told the truth.
//
// A transcript of other rules gets the status [OtherRules], and the details name
// the build that can replay it. Its report can still be read, and its digest
// compared with one that you trust.
//
// [transcripts.Read] has checked the chain. Its [transcripts.ErrDamaged] is the
// status [Damaged].
func Verify(ctx context.Context, t *transcripts.Transcript) Verification {
	v := reading.Verify(ctx, t)
	return Verification{Status(v.Status), v.Outcome, v.Details, v.Corrected}
}
