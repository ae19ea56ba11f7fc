package forest

import (
	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// lookAtRefFiles returns a digest of the files that have the shared refs, or no record if there is none. A failure
// gives no reason, since the refs are then simply listed again.
func (f *Forest) lookAtRefFiles(t *inquiry.Task, again bool) inquiry.Got[[]listing.Record] {
	l := f.Root.Ledger()
	q := l.About(probe.RefFiles, f.RefDir(f.Root.Admin))
	q.Again = again
	return inquiry.Get(t, l, q, listing.Parse)
}

// RefFilesWereRead reports whether every file and directory of the shared refs could be looked at.
func (f *Forest) RefFilesWereRead() bool { return f.refFiles.OK && len(f.refFiles.Value) > 0 }

// RefsAreUntouched reports whether the files that have the shared refs are as they were before the refs were first
// listed. That listing then still holds, and git need not be asked for a second one. The ledger cites both looks.
func (f *Forest) RefsAreUntouched(t *inquiry.Task, l *inquiry.Ledger) bool {
	if !f.RefFilesWereRead() {
		return false
	}
	before, after := f.refFiles, f.lookAtRefFiles(t, true)
	if !after.OK || after.Answer.Stdout != before.Answer.Stdout {
		return false
	}
	l.Answers = append(l.Answers, before.Answer, after.Answer)
	return true
}
