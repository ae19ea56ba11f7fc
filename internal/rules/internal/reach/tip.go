package reach

import (
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/evidence"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// A Tip is something that reaches commits.
type Tip struct {
	Kind report.HoldingKind
	// Name is what a person calls it, and Ref its full name if it is a ref.
	Name, Ref string
	// ID is the commit, or the object if it leads to no commit.
	ID   string
	Site *forest.Site

	Disposition report.Disposition
	// Code is that of its reason, if it has one.
	Code verdict.Code
	// Message says where its work is, unless some ref elsewhere simply reaches it.
	Message string
	Time    int64
	// LandedOn is the target that has its work, such as origin/main, if one does.
	LandedOn string
	// TagObject is the id of an annotated tag which is at risk itself, whatever holds its commit.
	TagObject string

	// shared marks a tip that belongs to the clone and outlives any worktree.
	shared bool
	// reflog marks a commit that only a reflog may reach.
	reflog bool
	// leftBehind marks such a commit that a detached HEAD was at before a checkout.
	leftBehind bool
	// pin marks a ref of the trash.
	pin bool
	// branch is the local branch that it is, or that a stash entry was made on.
	branch string
	// object is what the ref itself holds, which for an annotated tag is not ID.
	object  parse.Object
	restsOn string
	// byContent marks a tip whose commits are only here, and whose content is not.
	byContent bool
	// from are the answers that bear on this tip alone.
	from []probe.Answer
}

// newTip completes a tip that is not yet judged. Its object is a commit unless it says otherwise.
func newTip(tip Tip) *Tip {
	tip.ID = tip.object.ID
	tip.Disposition = report.Undetermined
	if tip.Kind == report.BranchHolding {
		tip.branch = tip.Name
	}
	if tip.object.Type == "" {
		tip.object.Type = "commit"
	}
	return &tip
}

// place records that the tip's commits are elsewhere, and what that rests on.
func (tip *Tip) place(d report.Disposition, restsOn string) {
	tip.Disposition = d
	tip.restsOn = restsOn
}

func (tip *Tip) atRisk(code verdict.Code) {
	tip.Disposition = report.LocalOnly
	tip.Code = code
}

func commitsOf(tips []*Tip) []string {
	ids := make([]string, len(tips))
	for i, tip := range tips {
		ids[i] = tip.ID
	}
	return ids
}

// tagObjects returns the annotated tags that the tips hold.
func tagObjects(tips []*Tip) graph.Set {
	tags := graph.Set{}
	for _, tip := range tips {
		if tip.object.Type == "tag" {
			tags[tip.object.ID] = true
		}
	}
	return tags
}

// peelTags points each tip that is an annotated tag at what it tags.
func peelTags(tips []*Tip, e *evidence.Evidence) {
	for _, tip := range tips {
		if object := e.Peeled(tip.object.ID); tip.object.Type == "tag" && object.ID != "" {
			tip.ID = object.ID
			tip.object.Type = object.Type
		}
	}
}
