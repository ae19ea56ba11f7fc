package reach

import (
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/landed/first"
	"github.com/converge-gate/converge-gate/report"
)

// firstCompareContent is compareContent under the first version of the rules. Only a replay uses it.
func (j *judge) firstCompareContent(t *inquiry.Task, tips []*Tip) {
	if j.offDefault == nil {
		return
	}
	l := j.forest.Root.Ledger()
	search := first.Search{Git: j.git, Ledger: l, Targets: j.evidence.DefaultCommits(), OffTargets: j.offDefault}
	landings := search.Find(t, commitsOf(tips))
	j.noteFailedComparison(l)
	for _, tip := range tips {
		if landing, found := landings[tip.ID]; found && (!landing.Whole || j.options.ByContent) {
			tip.from = append(tip.from, l.Answers...)
			tip.arrived(landing.Commit, j.evidence.DefaultBranches(), landing.Whole, report.Integrated)
		}
	}
}
