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
	// Integrated work has landed on a remote's default branch: its commits were merged, or the branch has
	// the same changes, as after a squash merge.
	Integrated Disposition = "integrated"
	// Published work exists elsewhere.
	Published Disposition = "published"
	// LocalOnly work is committed, and exists only here.
	LocalOnly Disposition = "local_only"
	// Uncommitted work is in files or the index.
	Uncommitted Disposition = "uncommitted"
	// Undetermined means that the gate could not tell where the work is.
	Undetermined Disposition = "unknown"
)

// A Holding is one place where work is kept, such as a branch, a stash entry or a worktree with uncommitted files.
type Holding struct {
	Kind        HoldingKind `json:"kind"`
	Name        string      `json:"name"`
	Disposition Disposition `json:"disposition"`
	// LandedOn is the remote branch on which the work has landed, such as origin/main. It is empty if there is none.
	LandedOn string `json:"landedOn,omitempty"`
	// Site and Submodule say where the holding is, like the same fields of [verdict.Reason].
	Site      string `json:"site"`
	Submodule string `json:"submodule,omitempty"`
	// Code is the code of the reason that reports the holding. It is empty if no reason does.
	Code verdict.Code `json:"code,omitempty"`
	// Waived is set when that reason was waived.
	Waived  bool   `json:"waived,omitempty"`
	Message string `json:"message,omitempty"`
	// Remedy is a command for a POSIX shell, "converge-gate save --yes …", that saves this holding.
	// A holding at risk has none if it is waived, or if Message says why and names rescue.
	Remedy string `json:"remedy,omitempty"`
	// Commit is the commit that the branch or ref points to, or a working tree's HEAD.
	Commit string `json:"commit,omitempty"`
	// Time is the time of Commit, or of a working tree's last activity. Time and GitDir are left out for a
	// holding that is safe.
	Time *time.Time `json:"time,omitempty"`
	// GitDir is the real path of the git directory in which git can find the holding.
	GitDir string `json:"gitDir,omitempty"`
	// Directory is the real path of the working tree, if the holding is one.
	Directory string `json:"directory,omitempty"`
}

// AtRisk reports whether the holding's work exists only here, waived or not.
func (h Holding) AtRisk() bool {
	return h.Disposition == LocalOnly || h.Disposition == Uncommitted
}
