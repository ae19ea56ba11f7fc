package verdict

import "slices"

// A Kind says whether a reason is a finding or a failure to find out.
type Kind string

// The two kinds of reason.
const (
	// Holds means that work was shown to be at risk.
	Holds Kind = "holds"
	// CouldNotProve means that a question is left open.
	CouldNotProve Kind = "could-not-prove"
)

// A Code names a reason. The set is open: a code you do not know means keep.
type Code string

// The codes whose kind is [Holds].
const (
	Uncommitted Code = "uncommitted"
	Ignored     Code = "ignored"
	Unpushed    Code = "unpushed"
	Squashed    Code = "squashed"
	Stash       Code = "stash"
)

// The codes whose kind is [CouldNotProve].
const (
	Locked              Code = "locked"
	Busy                Code = "busy"
	InUse               Code = "in-use"
	InProgress          Code = "in-progress"
	Unaccounted         Code = "unaccounted"
	NothingToAskThrough Code = "nothing-to-ask-through"
	OutOfSight          Code = "out-of-sight"
	Filtered            Code = "filtered"
	RefOnly             Code = "ref-only"
	SideStore           Code = "side-store"
	GitRefused          Code = "git-refused"
	Unreadable          Code = "unreadable"
	Limit               Code = "limit"
	NotAsked            Code = "not-asked"
)

var (
	holding = []Code{Uncommitted, Ignored, Unpushed, Squashed, Stash}
	open    = []Code{Locked, Busy, InUse, InProgress, Unaccounted, NothingToAskThrough, OutOfSight, Filtered, RefOnly, SideStore}
	blind   = []Code{GitRefused, Unreadable, Limit, NotAsked}
)

// Codes returns every code that this version can give.
func Codes() []Code { return slices.Concat(holding, open, blind) }

// Kind returns the kind of the reasons that have this code.
func (c Code) Kind() Kind {
	if slices.Contains(holding, c) {
		return Holds
	}
	return CouldNotProve
}

// Waivable reports whether a caller may allow the code. A failure to look
// cannot be allowed, since nobody knows what it hides.
func (c Code) Waivable() bool {
	return slices.Contains(holding, c) || slices.Contains(open, c)
}
