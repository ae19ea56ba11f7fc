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

// Git knows the empty tree in every repository.
const (
	emptyTreeSHA1   = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
	emptyTreeSHA256 = "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
)

// Staged compares the index of a site that has no working tree with its HEAD.
// The index may be the last thing that reaches a staged file.
func Staged(t *inquiry.Task, f *forest.Forest, s *forest.Site) Result {
	r := Result{Ledger: s.Ledger()}
	r.Answers = append(r.Answers, s.Admin.Listing.Answer)
	if s.Admin.Has("index") {
		if !f.Heads.Settled() {
			return r // the third question reports it
		}
		r.compareIndex(t, f, s)
	}
	if r.Settled() {
		r.NothingStaged = witness.NewNothingStaged(witness.Claim{Site: r.Site, Message: "nothing is staged"}, r.Answers...)
	}
	return r
}

func (r *Result) compareIndex(t *inquiry.Task, f *forest.Forest, s *forest.Site) {
	head := s.Admin.Head()
	if head == "" {
		if head = emptyTreeSHA1; f.Config.Value.Get("extensions", "", "objectformat") == "sha256" {
			head = emptyTreeSHA256
		}
	}
	q := s.Git().Question(probe.Staged)
	q.Args = probe.ListOf(head)
	const differs = 1
	got := inquiry.Get(t, r.Ledger, q, parse.Names, differs)
	if len(got.Value) == 0 && (!got.OK || got.Answer.Exit != differs) {
		return
	}
	r.Work.Files = max(1, len(got.Value))
	summary := words.Count(r.Work.Files, "uncommitted file")
	r.Add(verdict.Reason{
		Code: verdict.Uncommitted, Summary: summary,
		Message: summary + ", staged in an index whose directory is gone: " + words.Some(got.Value),
		Items:   words.Names(got.Value, inquiry.MostItems), Count: r.Work.Files,
	}, got.Answer)
}
