package probe

import "time"

// MaxAnswer is the most bytes one answer may hold.
const MaxAnswer = 256 << 20

// A State says whether a probe ran to its end. The zero State means that the
// question was never asked.
type State string

// The states of an answer.
const (
	// Answered means the probe ran to its end. Git may still have exited non-zero.
	Answered State = "answered"
	// Refused means git could not be started, or was killed.
	Refused State = "refused"
	// Unreadable means the file system refused.
	Unreadable State = "unreadable"
	// TimedOut means the probe was ended by the time limit.
	TimedOut State = "timed-out"
	// Cancelled means the reading was interrupted.
	Cancelled State = "cancelled"
	// OverLimit means the answer was too large.
	OverLimit State = "limit"
)

// An Answer is what a probe found, unparsed.
type Answer struct {
	// Seq is the number of the probe's record in the transcript. The recorder
	// sets it, so it is still zero in an [Asker] that wraps the machine.
	Seq   int
	State State
	// Argv is the git command that ran. It is empty when no process was started.
	Argv []string
	// Then are the commands that ran after it, for a question that takes several.
	Then [][]string
	Exit int
	// Stdout is git's output, or the result of a file system question.
	Stdout string
	// Stderr is git's diagnostics, or why the probe failed.
	Stderr   string
	Start    time.Time
	Duration time.Duration
}

// Processes counts the git processes that the answer took.
func (a Answer) Processes() int { return min(1, len(a.Argv)) + len(a.Then) }
