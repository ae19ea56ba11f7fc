package report

import (
	"time"

	"github.com/converge-gate/converge-gate/verdict"
)

// The two values of a site's Verdict.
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
	// WorktreeSite is a linked worktree, joined to its registration.
	WorktreeSite SiteKind = "worktree"
	// RegistrationSite is a registration that is joined to no directory.
	RegistrationSite SiteKind = "registration"
	// ExpiredSite is a worktree whose registration is gone.
	ExpiredSite SiteKind = "expired"
	// DirectorySite is a directory in a place that is empty or only leads to sites.
	DirectorySite SiteKind = "directory"
	// UnaccountedSite is not this clone's to answer for.
	UnaccountedSite SiteKind = "unaccounted"
)

// A Site is a directory that is, was, or sits where there should be a worktree.
type Site struct {
	// Path is "." for the clone, relative inside it, and absolute outside it.
	Path string `json:"path"`
	// Parent is the path of the site that it folds into.
	Parent string   `json:"parent,omitempty"`
	Kind   SiteKind `json:"kind"`
	// Verdict covers the site and everything nested in it. Waivers never change it.
	Verdict string `json:"verdict"`
	// Outcome is what the verdict comes to under the waivers.
	Outcome      Outcome            `json:"outcome"`
	WouldLose    string             `json:"wouldLose,omitempty"`
	CouldNotTell string             `json:"couldNotTell,omitempty"`
	Proof        *verdict.Statement `json:"proof,omitempty"`
	// Reasons are the site's own, then those of the sites nested in it.
	Reasons []verdict.Reason `json:"reasons,omitempty"`

	// Directory is a real path, or nil if nothing is there.
	Directory *string `json:"directory"`
	// DirectoryBytes repeats Directory when it is not UTF-8, which JSON would mangle.
	DirectoryBytes []byte `json:"directoryBytes,omitempty"`
	// RecordedPath is the real path by which git knows the worktree.
	RecordedPath *string `json:"recordedPath"`
	// AdminDir is the real path of the site's own git directory.
	AdminDir     *string    `json:"adminDir"`
	LastActivity *time.Time `json:"lastActivity"`
	// Container is set when the recorded path means nothing on this machine.
	Container bool   `json:"container,omitempty"`
	Head      string `json:"head,omitempty"`
	Branch    string `json:"branch,omitempty"`
	// Bytes is the size of the directory, nested sites included.
	Bytes *int64 `json:"bytes,omitempty"`
	// Answers are the four questions, one by one, when they were asked for.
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
	// Settled is false when the question left reasons or could not be asked.
	Settled bool              `json:"settled"`
	Found   verdict.Statement `json:"found"`
	Reasons []verdict.Reason  `json:"reasons,omitempty"`
}
