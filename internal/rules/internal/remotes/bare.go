package remotes

import (
	"cmp"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
)

// A Bare is the bare repository beside the clone. The zero value means that there is none.
type Bare struct {
	// Report is what the report says of it, or nil if there is none.
	Report *report.Bare
	// Refs are its refs, for as long as it is trusted.
	Refs []parse.Ref
	note func(string)
}

// Distrust makes the bare count for nothing, and says why in a note.
func (b *Bare) Distrust(why string) {
	b.Report.Distrust = why
	b.Refs = nil
	b.note("the bare repository " + words.Name(b.Report.Path) + " proves nothing, so the clone's own answer decides: " + why)
}

// ReadBare lists the refs of the sibling bare, or of the chosen directory if that is
// not "". Its failures are no reasons: the clone's own answer then decides, and a
// note says so. Only the answers of a trusted bare go into common.
func (c Clone) ReadBare(t *inquiry.Task, common *inquiry.Ledger, chosen string) *Bare {
	if c.Forest.Super != nil {
		return &Bare{}
	}
	l := c.Forest.Root.Ledger()
	dir := cmp.Or(chosen, paths.Join(c.Forest.Dir, "../.bare"))
	found := l.Resolve(t, dir)
	if chosen == "" && (found.Value.Kind == listing.Absent || found.Value.Text == c.Forest.Common) {
		return &Bare{}
	}
	bare := &Bare{Report: &report.Bare{Path: cmp.Or(found.Value.Text, dir)}, note: c.Note}
	why := "it is not a directory"
	if found.Value.Kind == listing.Dir {
		bare.Refs, why = c.askBare(t, l, bare.Report.Path)
	}
	if !l.Settled() {
		why = "it could not be asked: " + l.Reasons[0].Message
	}
	if why != "" {
		bare.Distrust(why)
		return bare
	}
	common.Adopt(l)
	return bare
}

// askBare asks the bare alone. With the object stores joined, a dangling ref of its would look valid.
func (c Clone) askBare(t *inquiry.Task, l *inquiry.Ledger, dir string) (refs []parse.Ref, distrust string) {
	if why := c.distrustOfBare(t, l, dir); why != "" {
		return nil, why
	}
	return inquiry.Get(t, l, gitIn(l, dir).Question(probe.Refs), parse.Refs).Value, ""
}

func (c Clone) distrustOfBare(t *inquiry.Task, l *inquiry.Ledger, dir string) string {
	if sharedDirectory(t, l, dir).gitDir != dir {
		return "it is a worktree's git directory"
	}
	return c.distrustOfRepository(t, l, dir)
}
