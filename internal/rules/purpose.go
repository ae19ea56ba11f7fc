package rules

import (
	"time"

	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/report"
)

// A Purpose says what the caller means to do with a reading, where that changes what is asked.
type Purpose struct {
	// Wipe is the real, absolute path of a directory that would go with everything in it, or empty.
	// Nothing under it counts as elsewhere.
	Wipe string
	// Each is the command that a search puts to every repository. With none it only lists them.
	Each report.Command

	// PushTo is the remote that save was told to push to, or empty.
	PushTo string
	// Checkpoints asks which checkpoints on the remotes hold only work that has landed.
	Checkpoints bool
	// Trash asks about the clone and its trash alone, with the size of each entry.
	Trash bool

	// Clean asks for a plan of what clean would remove. The fields below are its choices.
	Clean bool
	// Idle is how long a worktree or a branch must have been left alone.
	Idle time.Duration
	// Published also finishes work that is pushed and has not landed.
	Published bool
	// Artifacts also deletes the disposable directories of worktrees that stay.
	Artifacts bool
}

// scopeForPurpose returns the sites to read, given those that were asked about.
func (r *reading) scopeForPurpose(asked scope) scope {
	switch {
	case r.Purpose.Clean:
		// Whether one site may go depends on those that stay, and on the branches.
		return scope{covers: everything, shared: true}
	case r.Purpose.Trash:
		return scope{covers: func(s *forest.Site) bool { return s == r.forest.Root }, shared: true}
	}
	return asked
}
