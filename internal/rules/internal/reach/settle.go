package reach

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/witness"
	"github.com/converge-gate/converge-gate/report"
)

// Settle gives each worktree its reasons, or else the witness that its commits exist elsewhere. Call it
// after the working trees were read, with their statuses: it first checks that no tip has moved in the
// meantime.
func (r *Result) Settle(t *inquiry.Task, statuses map[*forest.Site]inquiry.Got[parse.Status]) {
	repo := r.repo
	if repo.common.Settled() {
		look := &secondLook{repository: repo, statuses: statuses}
		look.run(t)
	}
	tips := map[*forest.Site][]*Tip{}
	for _, tip := range r.Tips {
		tips[tip.Site] = append(tips[tip.Site], tip)
	}
	explain := &explainer{repository: repo, ranges: r.ranges, evidence: r.evidence, authorship: r.authorship, pushesToURL: repo.branchesThatPushToURL()}
	for _, s := range repo.scope.Sites {
		site := r.Sites[s]
		site.Adopt(repo.common)
		explain.addReasons(site.Ledger, tips[s])
		allJudged := !slices.ContainsFunc(tips[s], func(tip *Tip) bool { return tip.Disposition == report.Undetermined })
		if site.Settled() && allJudged && r.ranges.local != nil {
			site.Elsewhere = witness.NewElsewhere(explain.whySafe(site, tips[s]), append(site.Answers, repo.refs.Answer)...)
		}
	}
}
