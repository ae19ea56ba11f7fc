package finding

import (
	"strings"

	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

// A HoldingID tells a holding from all the others of a reading. Its names are raw.
type HoldingID struct {
	Kind report.HoldingKind
	// CommonDir is the shared git directory of the repository that has it.
	CommonDir string
	// Name is that of a branch, a ref or a stash entry, or the git directory of a working tree.
	Name string
	// Ref is the full name, if it is a ref.
	Ref    string
	Commit string
}

// A Holding is one place where work is kept.
type Holding struct {
	report.Holding
	ID HoldingID
	// Saving is set if its work is at risk, or is in files that only their filter could compare.
	Saving *Saving
}

// A Store is one repository of a reading: the clone, or a submodule.
type Store struct {
	// Site and Submodule are printable, as in a reason.
	Site, Submodule string
	// SiteDir is the real path of the site that holds it.
	SiteDir   string
	CommonDir string
	// WorkTree is the real path of its main working tree, or empty if it has none.
	WorkTree string
	// Remotes come with the one to push to first.
	Remotes []Remote
	// Elsewhere are commits that a remote is known to have.
	Elsewhere []string
	// RefOnly are the refs behind its ref-only reasons.
	RefOnly []Holding
	// Checkpointed are the uncommitted paths that are not at risk, since a checkpoint has them, by their tree's git directory.
	Checkpointed map[string][]string
	// Landed are the clone's checkpoints whose work has landed, if the reading was asked for them.
	Landed []LandedCheckpoint
}

// A Remote is a configured remote. Its names are raw, and its credentials redacted.
type Remote struct {
	Name, URL     string
	Fetch         []string
	Narrow        bool
	DefaultBranch string
	// Distrust says why it proves nothing. It is empty if it counts.
	Distrust string
}

// BranchName returns the printable short name of a branch: "login" for refs/heads/login.
func BranchName(ref string) string { return words.Name(strings.TrimPrefix(ref, "refs/heads/")) }
