package reach

import (
	"maps"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// judgeRefs judges the tags and other refs, for which git keeps no record of the
// remote's side, and the detached HEADs that such a ref reaches. It returns the other HEADs.
func (j *judge) judgeRefs(t *inquiry.Task, branches, heads, refs []*Tip) []*Tip {
	if len(refs) == 0 {
		return heads
	}
	onBranch, onSharedRef := j.local.Reach(commitsOf(branches)...), graph.Set{}
	for _, tip := range refs {
		if tip.shared {
			j.local.Visit(tip.ID, onSharedRef, nil)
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
	reported := j.local.Reach(commitsOf(slices.Concat(branches, others))...)
	commits := j.local.Reach(commitsOf(refs)...)
	made := j.leadsTo(j.history.madeHere(t, commits, j.tips, j.local), reported)
	empty := j.findEmpty(t, refs)
	maps.DeleteFunc(commits, func(id string, _ bool) bool { return empty[id] })
	work := j.leadsTo(commits, reported)
	for _, tip := range refs {
		switch notes := hasPrefix(tip.Ref, "refs/notes/"); {
		case notes && j.remotesSpoke() && (made.any[tip.ID] || !j.evidence.Listed(tip.Ref)):
			tip.atRisk(verdict.Unpushed)
		case notes:
			tip.atRisk(verdict.RefOnly)
		case isToolRef(tip) && !work.any[tip.ID]:
			tip.proveByContent(report.Published, "its commits change nothing that is not also in "+j.evidence.Describe())
		case tip.shared && (reported[tip.ID] || isToolRef(tip) && !work.unreported[tip.ID]):
			tip.Disposition = report.LocalOnly
		case made.unreported[tip.ID], !tip.shared && made.any[tip.ID], j.remotesSpoke():
			tip.atRisk(verdict.Unpushed)
		default:
			tip.atRisk(verdict.RefOnly)
		}
	}
	return others
}

// leads has the commits that reach some marked ones: any, or one that no other tip is reported for.
type leads struct{ any, unreported graph.Set }

func (j *judge) leadsTo(marked, reported graph.Set) leads {
	unreported := maps.Clone(marked)
	maps.DeleteFunc(unreported, func(id string, _ bool) bool { return reported[id] })
	return leads{j.local.LeadingTo(marked), j.local.LeadingTo(unreported)}
}

// remotesSpoke reports whether the remotes have just listed all their refs, so that what none reaches is only here.
func (j *judge) remotesSpoke() bool {
	return j.options.Live && j.common.Settled()
}

// judgeAnnotatedTags finds the tags that were made here on commits which are safe. The
// tag's own message and signature are then the work, and no record says that it was pushed.
func (j *judge) judgeAnnotatedTags(t *inquiry.Task) {
	inBare := graph.Set{}
	for _, ref := range j.bare.Refs {
		inBare[ref.ID] = true
	}
	var tags []*Tip
	var ids []string
	for _, tip := range j.tips {
		known := j.evidence.Named[tip.object.ID] != "" || inBare[tip.object.ID]
		// Offline, a reason for its commit says enough.
		if tip.object.ID != tip.ID && !known && j.inScope(tip) && (j.remotesSpoke() || tip.Disposition != report.LocalOnly) {
			tags = append(tags, tip)
			ids = append(ids, tip.object.ID)
		}
	}
	if len(tags) == 0 {
		return
	}
	j.history.readReflog(t, func(parse.Ref) bool { return false })
	taggers := inquiry.Get(t, j.common, j.git.Question(probe.Taggers, ids...), parse.Counted(len(ids), parse.Taggers))
	if !taggers.OK {
		return
	}
	email, born := j.history.email(), j.history.birth()
	for i, tag := range tags {
		// With no user.email, git makes one up, and the gate cannot tell whose a tag is.
		if by := taggers.Value[i]; by.Time < born || email != "" && !strings.EqualFold(by.Email, email) {
			continue
		}
		tag.from = append(tag.from, taggers.Answer)
		tag.atRisk(verdict.RefOnly)
		if j.remotesSpoke() {
			tag.Code = verdict.Unpushed
			tag.TagObject = tag.object.ID
		}
	}
}
