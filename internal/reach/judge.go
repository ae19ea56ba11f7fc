package reach

import (
	"cmp"
	"slices"

	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/parse"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// openTips returns the commits of the tips in scope that nothing has yet cleared.
func (r *Result) openTips() []string {
	var ids []string
	for _, tip := range r.all {
		if r.inScope(tip) && r.isOpen(tip) {
			ids = append(ids, tip.ID)
		}
	}
	return ids
}

func (r *Result) isOpen(tip *Tip) bool {
	return tip.Disposition == report.Undetermined && r.local.has(tip.ID)
}

// judge gives every tip its disposition, and a code if it is at risk.
func (r *Result) judge(t *inquiry.Task) {
	var cleared map[string]string
	if len(r.openTips()) > 0 {
		// A commit under a tag may have been made on any branch.
		tagged := slices.ContainsFunc(r.all, func(tip *Tip) bool { return tip.Kind == report.RefHolding && r.isOpen(tip) })
		r.readReflog(t, func(ref parse.Ref) bool { return tagged || r.local.has(ref.ID) })
		cleared = r.applyWeak(t)
	}
	var branches, heads, refs, reflogs []*Tip
	for _, tip := range r.all {
		switch {
		case tip.Disposition != report.Undetermined:
		case tip.object.Type != "commit":
			tip.atRisk(verdict.RefOnly)
		case !r.local.has(tip.ID):
			tip.place(report.Published, cmp.Or(cleared[tip.ID], r.anyEvidence()))
		case tip.reflog:
			reflogs = append(reflogs, tip)
		case tip.Kind == report.StashHolding:
			tip.atRisk(verdict.Stash)
		case tip.Kind == report.BranchHolding:
			branches = append(branches, tip)
		case tip.Kind == report.DetachedHolding:
			heads = append(heads, tip)
		default:
			refs = append(refs, tip)
		}
	}
	t.Together(func(t *inquiry.Task) { r.judgeReflogs(t, reflogs) }, func(t *inquiry.Task) {
		heads = r.judgeRefs(t, branches, heads, refs)
		unpushed := slices.DeleteFunc(slices.Concat(branches, heads), func(tip *Tip) bool { return !r.inScope(tip) })
		for _, tip := range unpushed {
			tip.atRisk(verdict.Unpushed)
		}
		t.Together(func(t *inquiry.Task) { r.compareContent(t, unpushed) }, r.describeAtRisk)
	})
	r.describeAtRisk(t)
}

func (tip *Tip) atRisk(code verdict.Code) {
	tip.Disposition, tip.Code = report.LocalOnly, code
}

// anyEvidence names what a commit rests on when git found it reachable without saying from where.
func (r *Result) anyEvidence() string {
	what := "a remote's refs " + r.evidence.asOf
	if i := slices.IndexFunc(r.Remotes, func(m *Remote) bool { return m.live != nil }); i >= 0 {
		what = "a remote's refs, " + r.Remotes[i].liveAt + " or, if they have moved on, " + r.evidence.asOf
	}
	if len(r.evidence.bare) > 0 {
		return "the bare repository " + words.Name(r.Bare.Path) + " or " + what
	}
	return what
}

func commitsOf(tips []*Tip) []string {
	ids := make([]string, len(tips))
	for i, tip := range tips {
		ids[i] = tip.ID
	}
	return ids
}

// judgeRefs judges the tags and other refs, for which git keeps no record of the
// remote's side, and the detached HEADs that such a ref reaches. It returns the other HEADs.
func (r *Result) judgeRefs(t *inquiry.Task, branches, heads, refs []*Tip) []*Tip {
	if len(refs) == 0 {
		return heads
	}
	onBranch, onSharedRef := r.local.reach(commitsOf(branches)...), set{}
	for _, tip := range refs {
		if tip.shared {
			r.local.visit(tip.ID, onSharedRef, nil)
		}
	}
	var others []*Tip
	for _, tip := range heads {
		if onSharedRef[tip.ID] && !onBranch[tip.ID] {
			refs = append(refs, tip)
		} else {
			others = append(others, tip)
		}
	}
	// A tag is not reported for commits that a branch or a HEAD is reported for.
	reported := r.local.reach(commitsOf(slices.Concat(branches, others))...)
	made := r.madeHere(t, r.local.reach(commitsOf(refs)...))
	tainted := r.local.leadingTo(made)
	for id := range reported {
		delete(made, id)
	}
	taintedAlone := r.local.leadingTo(made)
	for _, tip := range refs {
		switch {
		case hasPrefix(tip.Ref, "refs/notes/"):
			tip.atRisk(verdict.RefOnly)
		case tip.shared && reported[tip.ID]:
			tip.Disposition = report.LocalOnly
		case taintedAlone[tip.ID], !tip.shared && tainted[tip.ID]:
			tip.atRisk(verdict.Unpushed)
		default:
			tip.atRisk(verdict.RefOnly)
		}
	}
	return others
}

// judgeReflogs reports the newest of the commits that no other tip in scope reaches.
func (r *Result) judgeReflogs(t *inquiry.Task, tips []*Tip) {
	seen := set{}
	for _, tip := range r.all {
		// A shared ref outlives every worktree, and is reported for the clone.
		if !tip.reflog && (r.inScope(tip) || tip.shared) {
			r.local.visit(tip.ID, seen, nil)
		}
	}
	tips = slices.DeleteFunc(tips, func(tip *Tip) bool { return seen[tip.ID] || !r.inScope(tip) })
	if len(tips) > 0 && !r.rules.Deep {
		tips = r.keepRecorded(t, tips)
	}
	// Each site answers for its own reflog, whatever the others hold.
	behind := map[*inquiry.Ledger]set{}
	for _, tip := range tips {
		l := r.ledger(tip.Site)
		if behind[l] == nil {
			behind[l] = set{}
		}
		for _, parent := range r.local.commit(tip.ID).Parents {
			r.local.visit(parent, behind[l], nil)
		}
	}
	for _, tip := range tips {
		if done := behind[r.ledger(tip.Site)]; !done[tip.ID] {
			done[tip.ID] = true
			tip.atRisk(verdict.Unpushed)
		}
	}
}

// shownCommits is how many of a tip's commits its reason names.
const shownCommits = 5

func (r *Result) describeAtRisk(t *inquiry.Task) {
	ids := set{}
	for _, tip := range r.all {
		if tip.Code != "" && tip.Code != verdict.RefOnly && r.inScope(tip) {
			for _, id := range r.local.first(tip.ID, shownCommits) {
				ids[id] = true
			}
		}
	}
	r.describe(t, ids)
}
