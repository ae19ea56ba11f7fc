package rules

// The plan of a clean-up is made in these steps:
//
//  1. Each linked site is judged by itself: is its work finished, and does any
//     finding keep it (clean_worktrees.go)? For those that may go, every file gets
//     its fate (clean_fates.go).
//  2. They are measured, which also tells when each was last edited (clean_sizes.go).
//  3. What a kept site holds, is held by, or leads into is kept too, until that
//     changes nothing more (clean_links.go).
//  4. Branches are judged, now that it is known which stay checked out (clean_branches.go).
//  5. Old entries of the trash are proved again (expiry.go).

import (
	"slices"
	"strconv"
	"time"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/holdings"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/plan"
	"github.com/converge-gate/converge-gate/probe"
)

// A cleaner makes one plan.
type cleaner struct {
	*reading
	found *survey
	// asked are the sites that the caller wants cleaned. All were read.
	asked scope
	plan  *plan.Plan
	// ledger has the failures of the cleaner's own questions. With one, nothing goes.
	ledger *inquiry.Ledger
	now    time.Time
	// moved has the time of the last reflog entry of each branch and each HEAD.
	moved map[string]int64
	// candidates are the linked sites, the innermost first.
	candidates []*candidate
}

// A candidate is a linked site.
type candidate struct {
	site *forest.Site
	// stays says why it is not removed. It is empty while nothing speaks against that.
	stays string
	plan.Worktree
	// kept are the paths in it that go to the trash, as far as they are known by name.
	kept []string
	// artifacts may be deleted if it stays.
	artifacts []plan.Artifact
}

func (c *candidate) goes() bool { return c.stays == "" }

// keep gives the first reason to stay.
func (c *candidate) keep(why string) {
	if c.goes() {
		c.stays = why
	}
}

func (r *reading) planClean(t *inquiry.Task, s *survey, asked scope, entries []*trashEntry) *plan.Plan {
	if doubts := r.doubtsOfAll(s); len(doubts) > 0 {
		return plan.New(doubts...)
	}
	c := &cleaner{reading: r, found: s, asked: asked, plan: plan.New(), ledger: r.forest.Root.Ledger()}
	c.readTimes(t)
	for _, site := range r.forest.Sites {
		if site != r.forest.Root {
			c.candidates = append(c.candidates, &candidate{site: site})
		}
	}
	slices.SortStableFunc(c.candidates, func(a, b *candidate) int { return paths.Compare(b.site.Path, a.site.Path) })
	inquiry.Each(t, c.candidates, c.judgeSite)
	c.measureCandidates(t)
	c.keepWhatIsNeeded(t)
	c.listCandidates()
	c.judgeBranches(t)
	if c.asksAboutAll() {
		c.expire(t, entries)
	}
	if !c.ledger.Settled() {
		return plan.New(messages(c.ledger.Reasons)...)
	}
	c.plan.LastFetch = holdings.When(s.commits.LastFetch)
	return c.plan
}

func (c *cleaner) asksAboutAll() bool { return len(c.named) == 0 || c.asked.shared }

// doubtsOfAll returns the failures that may hide a worktree, a branch or something precious, wherever it is.
func (r *reading) doubtsOfAll(s *survey) []string {
	ledgers := s.ledgers(r.forest.Root)
	findings := slices.Clone(r.everywhere.Reasons)
	for _, l := range []*inquiry.Ledger{ledgers[0], ledgers[2]} {
		if l != nil {
			findings = append(findings, l.Reasons...)
		}
	}
	return messages(slices.DeleteFunc(findings, func(f finding.Finding) bool { return !isFailure(f) }))
}

func messages(findings []finding.Finding) []string {
	var all []string
	for _, f := range findings {
		if !slices.Contains(all, f.Message) {
			all = append(all, f.Message)
		}
	}
	return all
}

// readTimes asks for the time, and for when each branch and HEAD last moved.
// The time of a reflog's file would not do: git gc rewrites it.
func (c *cleaner) readTimes(t *inquiry.Task) {
	clock := inquiry.Get(t, c.ledger, c.ledger.About(probe.Clock, ""), func(answer string) (int64, error) {
		record, err := parse.One(answer)
		if err != nil {
			return 0, err
		}
		return strconv.ParseInt(record.Text, 10, 64)
	})
	c.now = time.Unix(clock.Value, 0)
	if c.Purpose.Idle == 0 {
		return
	}
	var refs []string
	for _, site := range c.forest.Known() {
		if site.Admin.Head() != "" {
			refs = append(refs, site.Admin.Ref("HEAD"))
		}
	}
	for _, tip := range c.branches() {
		refs = append(refs, tip.Ref)
	}
	c.moved = map[string]int64{}
	if len(refs) == 0 {
		return
	}
	for _, entry := range inquiry.Get(t, c.ledger, c.forest.Root.Git().Question(probe.Reflog, refs...), parse.Reflog).Value {
		c.moved[entry.Ref] = max(c.moved[entry.Ref], entry.Time)
	}
}

// notIdle says so if something was touched too lately.
func (c *cleaner) notIdle(touched int64) string {
	idle := c.now.Sub(time.Unix(touched, 0))
	if c.Purpose.Idle == 0 || idle >= c.Purpose.Idle {
		return ""
	}
	return "it was used " + plan.Age(idle) + " ago, within the --min-idle of " + plan.Age(c.Purpose.Idle)
}

func (c *cleaner) listCandidates() {
	for _, w := range c.candidates {
		if w.goes() {
			c.plan.Worktrees = append(c.plan.Worktrees, w.Worktree)
			c.plan.Frees += w.Frees
			c.plan.ToTrash += w.ToTrash
		}
	}
	for _, w := range slices.Backward(c.candidates) {
		if w.goes() || !c.asked.covers(w.site) || isMere(c.found, w.site) {
			continue
		}
		c.plan.Stays = append(c.plan.Stays, plan.Stay{Kind: plan.WorktreeKind, Name: w.site.Found.Site, Why: w.stays})
		for _, a := range w.artifacts {
			c.plan.Artifacts = append(c.plan.Artifacts, a)
			c.plan.Frees += a.Frees
		}
	}
}
