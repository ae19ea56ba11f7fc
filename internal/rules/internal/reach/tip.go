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

// A Tip is something that keeps commits alive: a branch, a detached HEAD, another ref, a stash entry or a
// reflog entry.
type Tip struct {
	Kind report.HoldingKind
	// Name is the short name, such as login or stash@{1}. Ref is the full name, such as refs/heads/login, if
	// the tip is a ref.
	Name, Ref string
	// ID is the id of the commit. If the tip leads to no commit, as a tag of a blob does not, it is the id of
	// that object.
	ID   string
	Site *forest.Site

	Disposition report.Disposition
	// Code is the code of the tip's reason. It is empty if the tip gives no reason.
	Code verdict.Code
	// Message says where the tip's work is. It is empty in the plain case that a ref of a remote reaches the
	// commit.
	Message string
	Time    int64
	// LandedOn is the target that has its work, such as origin/main, if one does.
	LandedOn string
	// TagObject is the id of an annotated tag that is at risk itself, even if its commit is pushed.
	TagObject string
	// Unrecorded marks a tip that is at risk only under [Options.NeedsRecords]: a remote has its work, and
	// the clone has no record of that.
	Unrecorded bool
	// TagOfJob marks a tag that is at risk because a CI job made it, and no remote lists it (tags.go).
	TagOfJob bool

	// shared marks a tip that belongs to the clone and outlives any worktree.
	shared bool
	// reflog marks a tip that comes from a reflog entry.
	reflog bool
	// leftBehind marks a reflog entry whose commit a checkout moved a detached HEAD away from.
	leftBehind bool
	// pin marks a ref of the trash. See isPin.
	pin bool
	// branch is the name of the local branch. For a stash entry it is the branch that the entry was made on.
	branch string
	// object is what the ref points to directly. For an annotated tag its id is that of the tag object, and
	// differs from ID.
	object parse.Object
	// restsOn names the evidence for the tip, in the words that the proof uses.
	restsOn string
	// byContent marks a tip whose commits exist only here, but whose changes exist elsewhere.
	byContent bool
	// from has the answers that concern only this tip.
	from []probe.Answer
}

// newTip fills in the derived fields of a tip that is not judged yet. An object with no type is taken to
// be a commit.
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

// markElsewhere records that the tip's commits exist elsewhere, and names the evidence.
func (tip *Tip) markElsewhere(d report.Disposition, restsOn string) {
	tip.Disposition = d
	tip.restsOn = restsOn
}

func (tip *Tip) atRisk(code verdict.Code) {
	tip.Disposition = report.LocalOnly
	tip.Code = code
}

// IsTag reports whether the tip is a ref under refs/tags.
func (tip *Tip) IsTag() bool {
	return tip.Kind == report.RefHolding && hasPrefix(tip.Ref, "refs/tags/")
}

func commitsOf(tips []*Tip) []string {
	ids := make([]string, len(tips))
	for i, tip := range tips {
		ids[i] = tip.ID
	}
	return ids
}

// tagObjects returns the ids of the annotated tags among the tips.
func tagObjects(tips []*Tip) graph.Set {
	tags := graph.Set{}
	for _, tip := range tips {
		if tip.object.Type == "tag" {
			tags[tip.object.ID] = true
		}
	}
	return tags
}

// peelTags sets the ID of each annotated tag to that of the object which it tags.
func peelTags(tips []*Tip, e *evidence.Evidence) {
	for _, tip := range tips {
		if object := e.Peeled(tip.object.ID); tip.object.Type == "tag" && object.ID != "" {
			tip.ID = object.ID
			tip.object.Type = object.Type
		}
	}
}
