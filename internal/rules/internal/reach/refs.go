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

// judgeRefs judges tags, notes and other refs for which git does not record whether they were pushed. A
// detached HEAD that such a ref reaches, and no branch does, is judged like the ref. The other detached
// HEADs are returned.
//
//	  C---D      the branch login is at D, and the tag draft at C
//	 /
//	A---B        origin/main
//	 \
//	  E          the tag v1
//
// The tag draft gets no reason, because login is already reported for C. The tag v1 is unpushed if E was
// made here. Otherwise v1 was probably fetched, but nothing proves it, so it is ref-only.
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
	// reported has the commits for which a branch or a HEAD already gets a reason.
	reported := j.local.Reach(commitsOf(slices.Concat(branches, others))...)
	commits := j.local.Reach(commitsOf(refs)...)
	made := j.descendantsOf(j.authorship.madeHere(t, commits, j.tips, j.local), reported)
	empty := j.findEmpty(t, refs)
	maps.DeleteFunc(commits, func(id string, _ bool) bool { return empty[id] })
	work := j.descendantsOf(commits, reported)
	for _, tip := range refs {
		switch notes := hasPrefix(tip.Ref, "refs/notes/"); {
		case notes && j.remotesListedLive() && (made.ofAny[tip.ID] || !j.evidence.Listed(tip.Ref)):
			tip.atRisk(verdict.Unpushed)
		case notes:
			tip.atRisk(verdict.RefOnly)
		case isToolRef(tip) && !work.ofAny[tip.ID]:
			tip.proveByContent(report.Published, "its commits change nothing that is not also in "+j.evidence.Describe())
		case tip.shared && (reported[tip.ID] || isToolRef(tip) && !work.ofUnreported[tip.ID]):
			tip.Disposition = report.LocalOnly
		case made.ofUnreported[tip.ID], !tip.shared && made.ofAny[tip.ID], j.remotesListedLive():
			tip.atRisk(verdict.Unpushed)
		default:
			tip.atRisk(verdict.RefOnly)
		}
	}
	return others
}

// descendants has the commits that reach a marked commit.
type descendants struct {
	// ofAny counts every marked commit, and ofUnreported only those for which no other tip is reported.
	ofAny, ofUnreported graph.Set
}

func (j *judge) descendantsOf(marked, reported graph.Set) descendants {
	unreported := maps.Clone(marked)
	maps.DeleteFunc(unreported, func(id string, _ bool) bool { return reported[id] })
	return descendants{j.local.LeadingTo(marked), j.local.LeadingTo(unreported)}
}

// remotesListedLive reports whether every trusted remote has just listed its refs, under --live. A commit
// that none of those refs reaches then certainly exists only here.
func (j *judge) remotesListedLive() bool {
	return j.options.Live && j.common.Settled()
}

// judgeAnnotatedTags finds the annotated tags that were made here, such as a signed v1.0 on a pushed
// commit. The message and the signature of the tag are work too, and git does not record whether a tag was
// pushed.
func (j *judge) judgeAnnotatedTags(t *inquiry.Task) {
	inBare := graph.Set{}
	for _, ref := range j.bare.Refs {
		inBare[ref.ID] = true
	}
	var tags []*Tip
	var ids []string
	for _, tip := range j.tips {
		known := j.evidence.Named[tip.object.ID] != "" || inBare[tip.object.ID]
		// Offline, a tag whose commit is already at risk needs no second reason.
		if tip.object.ID != tip.ID && !known && j.inScope(tip) && (j.remotesListedLive() || tip.Disposition != report.LocalOnly) {
			tags = append(tags, tip)
			ids = append(ids, tip.object.ID)
		}
	}
	if len(tags) == 0 {
		return
	}
	j.authorship.readReflog(t, func(parse.Ref) bool { return false })
	taggers := inquiry.Get(t, j.common, j.git.Question(probe.Taggers, ids...), parse.Counted(len(ids), parse.Taggers))
	if !taggers.OK {
		return
	}
	email, cloned := j.authorship.email(), j.authorship.cloneTime()
	for i, tag := range tags {
		// Skip a tag that is older than the clone, or that someone else made. If user.email is not set, git makes
		// up an address, so any tag may be the user's.
		if by := taggers.Value[i]; by.Time < cloned || email != "" && !strings.EqualFold(by.Email, email) {
			continue
		}
		tag.from = append(tag.from, taggers.Answer)
		tag.atRisk(verdict.RefOnly)
		if j.remotesListedLive() {
			tag.Code = verdict.Unpushed
			tag.TagObject = tag.object.ID
		}
	}
}
