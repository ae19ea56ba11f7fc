package dirt

import (
	"cmp"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/witness"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/verdict"
)

// Staged compares the index of a site that has no working tree with its HEAD. If a file was staged
// and the worktree's directory was then deleted, the index is all that still refers to that
// content.
func Staged(t *inquiry.Task, f *forest.Forest, s *forest.Site) Result {
	w := &tree{Result: Result{Ledger: s.Ledger(), site: s}, forest: f, git: s.Git()}
	if s.Admin.Has("index") && w.findFilters(t) {
		w.Status = inquiry.Get(t, w.Ledger, w.question(probe.Staged, ""), parse.ReadStatus)
	}
	for _, c := range w.Status.Value.Changes {
		item := itemFor(c)
		item.Object = cmp.Or(item.Object, c.IndexID)
		w.Work.Items = append(w.Work.Items, item)
	}
	w.Work.Files = len(w.Work.Items)
	if w.Work.Files > 0 {
		found := finding.Finding{Reason: verdict.Reason{Code: verdict.Uncommitted}, Holding: f.WorktreeID(s)}
		wording := finding.Wording{Noun: "uncommitted file", Where: ", staged in an index whose directory is gone"}
		w.AddFinding(found.OfFiles(wording, w.Work.Items), w.Status.Answer)
	}
	w.claim, w.claimAnswers = witness.Claim{Site: w.Site, Message: "nothing is staged"}, []probe.Answer{s.Admin.Listing.Answer}
	w.prove()
	return w.Result
}
