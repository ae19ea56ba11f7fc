package forest

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/verdict"
)

// CheckAnnex adds a reason to the clone if git-annex stores content in it. A push sends only the
// links to that content, so no ref shows whether the content exists anywhere else.
func (f *Forest) CheckAnnex(t *inquiry.Task) {
	if !f.Root.Admin.Has("annex") {
		return
	}
	l := &f.Root.Found
	walk := l.Walk(t, f.Common+"/annex/objects", "first", "caches")
	if slices.ContainsFunc(walk.Value, func(r listing.Record) bool { return r.Kind == listing.File }) {
		l.Add(verdict.Reason{
			Code: verdict.SideStore, Summary: "content in git-annex",
			Message: "git-annex keeps content here, which a push does not send and the gate cannot trace",
			Hint:    "git annex find --in here --not --copies 2 lists what no other repository has; if that is nothing, pass --allow side-store",
		}, walk.Answer)
	}
}
