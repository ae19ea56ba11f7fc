package verdict

import (
	"slices"
	"strings"
)

// A Kind says whether a reason found work at risk, or means that the gate could not tell.
type Kind string

// The two kinds of reason.
const (
	// Holds means that work was shown to be at risk.
	Holds Kind = "holds"
	// CouldNotProve means that the gate could not tell whether work is at risk.
	CouldNotProve Kind = "could-not-prove"
)

// A Code says what a reason is about. Later versions may add codes, so treat an unknown code as a reason
// to keep the work.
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
	atRiskCodes   = []Code{Uncommitted, Ignored, Unpushed, Squashed, Stash}
	unprovedCodes = []Code{Locked, Busy, InUse, InProgress, Unaccounted, NothingToAskThrough, OutOfSight, Filtered, RefOnly, SideStore}
	failureCodes  = []Code{GitRefused, Unreadable, Limit, NotAsked}
)

// ParseCode returns the code that a person typed, in any letter case: "Unpushed" is [Unpushed].
// It does not check that the code is one of [Codes].
func ParseCode(text string) Code { return Code(strings.ToLower(strings.TrimSpace(text))) }

// Codes returns every code that this version can give.
func Codes() []Code { return slices.Concat(atRiskCodes, unprovedCodes, failureCodes) }

// Kind returns the kind of the reasons that have this code.
func (c Code) Kind() Kind {
	if slices.Contains(atRiskCodes, c) {
		return Holds
	}
	return CouldNotProve
}

// Waivable reports whether --allow accepts the code. A failure to read, such as [Unreadable], cannot be
// waived, because nobody knows what work it hides.
func (c Code) Waivable() bool {
	return slices.Contains(atRiskCodes, c) || slices.Contains(unprovedCodes, c)
}
