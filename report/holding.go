package report

import (
	"time"

	"github.com/converge-gate/converge-gate/verdict"
)

// A HoldingKind says what a holding is.
type HoldingKind string

// The kinds of holding.
const (
	WorktreeHolding HoldingKind = "worktree"
	BranchHolding   HoldingKind = "branch"
	DetachedHolding HoldingKind = "detached"
	StashHolding    HoldingKind = "stash"
	// RefHolding is a tag or other ref. It is listed only when it reaches commits
	// that were made here and exist nowhere else.
	RefHolding HoldingKind = "ref"
)

// A Disposition says where a holding's work is.
type Disposition string

// The dispositions.
const (
	// Integrated work is on a remote's default branch, by ancestry or by content.
	Integrated Disposition = "integrated"
	// Published work exists elsewhere.
	Published Disposition = "published"
	// LocalOnly work is committed, and exists only here.
	LocalOnly Disposition = "local_only"
	// Uncommitted work is in files or the index.
	Uncommitted Disposition = "uncommitted"
	// Undetermined work could not be placed.
	Undetermined Disposition = "unknown"
)

// A Holding is one place where work is kept.
type Holding struct {
	Kind        HoldingKind `json:"kind"`
	Name        string      `json:"name"`
	Disposition Disposition `json:"disposition"`
	// LandedOn is the target that has the work, such as origin/main, if one does.
	LandedOn string `json:"landedOn,omitempty"`
	// Site and Submodule say where it is, as in a reason.
	Site      string `json:"site"`
	Submodule string `json:"submodule,omitempty"`
	// Code is that of the reason which reports the holding, if one does.
	Code verdict.Code `json:"code,omitempty"`
	// Waived is set when that reason was waived.
	Waived  bool   `json:"waived,omitempty"`
	Message string `json:"message,omitempty"`
	// Remedy is a POSIX shell command after which the holding is not at risk, but for what is left out.
	Remedy string `json:"remedy,omitempty"`
	// LeftOut says what the remedy does not save, or why there is none. Message ends with it too.
	LeftOut string `json:"leftOut,omitempty"`
	// Commit is the tip, or a working tree's HEAD.
	Commit string `json:"commit,omitempty"`
	// Time is that of the tip, or of a working tree's last activity. Like GitDir,
	// it is left out for a holding that is safe.
	Time *time.Time `json:"time,omitempty"`
	// GitDir is the real path of the git directory that reaches the holding.
	GitDir string `json:"gitDir,omitempty"`
	// Directory is the real path of the working tree, if the holding is one.
	Directory string `json:"directory,omitempty"`
}

// AtRisk reports whether the holding's work exists only here, waived or not.
func (h Holding) AtRisk() bool {
	return h.Disposition == LocalOnly || h.Disposition == Uncommitted
}
