package dirt

import (
	"github.com/converge-gate/converge-gate/internal/forest"
	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/parse"
	"github.com/converge-gate/converge-gate/internal/witness"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/verdict"
)

// Staged compares the index of a site that has no working tree with its HEAD.
// The index may be the last thing that reaches a staged file.
func Staged(t *inquiry.Task, f *forest.Forest, s *forest.Site) Result {
	w := &tree{Result: Result{Ledger: s.Ledger()}, forest: f, site: s, git: s.Git()}
	if s.Admin.Has("index") && w.findFilters(t) {
		w.Status = inquiry.Get(t, w.Ledger, w.question(probe.Staged, ""), parse.ReadStatus)
	}
	var names []string
	for _, c := range w.Status.Value.Changes {
		if names = append(names, c.Path); c.Conflicted {
			w.Work.Conflicted = append(w.Work.Conflicted, c)
		}
	}
	if w.Work.Files = len(names); len(names) > 0 {
		summary := words.Count(len(names), "uncommitted file")
		w.Add(verdict.Reason{
			Code: verdict.Uncommitted, Summary: summary,
			Message: summary + ", staged in an index whose directory is gone: " + words.Some(names),
			Items:   words.Names(names, inquiry.MostItems), Count: len(names),
		}, w.Status.Answer)
	}
	if w.Settled() {
		claim := witness.Claim{Site: w.Site, Message: "nothing is staged"}
		w.NothingStaged = witness.NewNothingStaged(claim, append(w.Answers, s.Admin.Listing.Answer)...)
	}
	return w.Result
}
