package rules

import (
	"time"

	"github.com/converge-gate/converge-gate/internal/rules/version"
	"github.com/converge-gate/converge-gate/report"
)

// A Request is everything that a reading depends on besides its answers. A
// transcript records all of it, so that a replay needs nothing from this machine.
// Its paths have forward slashes.
type Request struct {
	Version version.Version
	Command report.Command
	// Cwd is the working directory, from which relative paths start.
	Cwd string
	// Dir is where the search for the repository starts, and Top forbids it to go up.
	Dir string
	Top bool
	// Paths are the sites that were asked about.
	Paths   []string
	Purpose Purpose

	Strict, Deep, Live, Size, Explain bool
	// Flags are the settings that the caller gave, to which the config file's are added.
	Flags     Settings
	LockFiles []string
	MinIdle   time.Duration

	// Forbid are the codes that nothing waives.
	Forbid []string
	// Since is zero if there is no baseline.
	Since Baseline
	// OwnStash adds, to a reading of one worktree, the stash entries that were made in it.
	OwnStash bool

	ConfigFile, ConfigCommit string
	// UserConfig is the real path of the user's own config file, if there is one.
	UserConfig string
	// EventCommit is the commit that the CI system says it fetched.
	EventCommit string
}

// A FlagError is a bad value of one option. An edge that has another name for the option can reword it.
type FlagError struct {
	// Flag is the option's name on the command line, without dashes.
	Flag  string
	Cause error
}

func (e FlagError) Error() string { return "--" + e.Flag + ": " + e.Cause.Error() }
func (e FlagError) Unwrap() error { return e.Cause }
