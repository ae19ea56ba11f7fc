package report

import (
	"time"

	"github.com/converge-gate/converge-gate/verdict"
)

// The two values of a site's Verdict. Collectable means that the site was proved safe to delete. Stands
// means that it was not: it has work at risk, or the gate could not tell.
const (
	Collectable = "collectable"
	Stands      = "stands"
)

// A SiteKind says what was found at a site.
type SiteKind string

// The kinds of site.
const (
	// CloneSite is the main working tree, or a bare repository.
	CloneSite SiteKind = "clone"
	// WorktreeSite is a linked worktree whose directory was matched with its registration in .git/worktrees.
	WorktreeSite SiteKind = "worktree"
	// RegistrationSite is an entry of .git/worktrees for which no matching directory was found.
	RegistrationSite SiteKind = "registration"
	// ExpiredSite is a worktree's directory whose registration is gone, as after git worktree prune.
	ExpiredSite SiteKind = "expired"
	// DirectorySite is a directory that lies where worktrees are kept, such as in .worktrees, and that is
	// empty or only leads to other sites.
	DirectorySite SiteKind = "directory"
	// UnaccountedSite is something that this clone cannot vouch for, such as another repository's checkout.
	UnaccountedSite SiteKind = "unaccounted"
)

// A Site is a directory that is a worktree, was one, or lies where one is expected. Each site gets a verdict.
type Site struct {
	// Path is "." for the clone. It is relative for a site inside the clone, and absolute for one outside.
	Path string `json:"path"`
	// Parent is the Path of the enclosing site, whose verdict includes this site's.
	Parent string   `json:"parent,omitempty"`
	Kind   SiteKind `json:"kind"`
	// Verdict covers the site and everything nested in it. Waivers never change it.
	Verdict string `json:"verdict"`
	// Outcome is the result after waivers are applied. A site that stands still passes if all its reasons
	// are waived.
	Outcome      Outcome            `json:"outcome"`
	WouldLose    string             `json:"wouldLose,omitempty"`
	CouldNotTell string             `json:"couldNotTell,omitempty"`
	Proof        *verdict.Statement `json:"proof,omitempty"`
	// Reasons are the site's own, then those of the sites nested in it.
	Reasons []verdict.Reason `json:"reasons,omitempty"`

	// Directory is the real path of the site's directory, or nil if the directory does not exist.
	Directory *string `json:"directory"`
	// DirectoryBytes repeats Directory when it is not UTF-8, which JSON would mangle.
	DirectoryBytes []byte `json:"directoryBytes,omitempty"`
	// RecordedPath is the real path by which git knows the worktree.
	RecordedPath *string `json:"recordedPath"`
	// AdminDir is the real path of the site's own git directory.
	AdminDir     *string    `json:"adminDir"`
	LastActivity *time.Time `json:"lastActivity"`
	// Container is set when RecordedPath is not valid on this machine, as for a worktree that was made in
	// a container.
	Container bool   `json:"container,omitempty"`
	Head      string `json:"head,omitempty"`
	Branch    string `json:"branch,omitempty"`
	// Bytes is the size of the directory, nested sites included.
	Bytes *int64 `json:"bytes,omitempty"`
	// Answers has the answer to each of the four questions that the rules ask about a site. Only explain
	// asks for it.
	Answers []Answer `json:"answers,omitempty"`
}

// OwnReasons returns the reasons that came from the site itself.
func (s Site) OwnReasons() []verdict.Reason {
	var own []verdict.Reason
	for _, r := range s.Reasons {
		if r.Site == s.Path {
			own = append(own, r)
		}
	}
	return own
}

// An Answer is what one of the four questions found at a site.
type Answer struct {
	Question string `json:"question"`
	// Settled is false if the question found a reason to keep the site, or could not be asked.
	Settled bool              `json:"settled"`
	Found   verdict.Statement `json:"found"`
	Reasons []verdict.Reason  `json:"reasons,omitempty"`
}
