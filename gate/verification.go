package gate

import "github.com/converge-gate/converge-gate/report"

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
	// OtherRules means that another version of the rules wrote the transcript.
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
}
