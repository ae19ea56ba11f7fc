package finding

import "github.com/converge-gate/converge-gate/report"

// A Search is what lies under a directory.
type Search struct {
	// Dir is the real path of the directory.
	Dir string
	// Repositories are in path order.
	Repositories []Repository
	// Unread are the directories that could hide more. While there is one, or if
	// there is no repository, nothing can be called safe.
	Unread []Unread
	// Judged are the repositories that were read, the worst first.
	Judged []Judged
}

// A Repository is one reading to make.
type Repository struct {
	// Dir is the real path of its main working tree, or of a bare repository. If
	// those lie outside the directory, it is that of one of its worktrees.
	Dir string
	// Worktrees are its other working trees under the directory.
	Worktrees []string
	// Outside is set when the clone itself lies outside the directory.
	Outside bool
	// Stray marks a .git that is broken, leads nowhere, or is not named back by the
	// repository that it leads to.
	Stray bool
}

// Paths returns the sites to name so as to stay under the directory, or nil if the clone lies under it.
func (r Repository) Paths() []string {
	if !r.Outside {
		return nil
	}
	return append([]string{r.Dir}, r.Worktrees...)
}

// Unread is a directory that could not be searched.
type Unread struct {
	// Path is a real path.
	Path  string `json:"path"`
	Cause string `json:"cause"`
}

// Judged is the answer for one repository of a search.
type Judged struct {
	Dir     string
	Outcome report.Outcome
	// Doubts say why there is no report, or what it rests on that would be wiped too.
	Doubts []string
	// Alone is set when the outcome goes with the reading that was not told of the wipe.
	Alone bool
}
