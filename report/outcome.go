package report

import "slices"

// An Outcome is the answer to a reading. The zero Outcome is [Unknown].
type Outcome uint8

// The outcomes. Check gives the first three; removable gives Unknown and the last two.
const (
	Unknown Outcome = iota
	Converged
	Unconverged
	Removable
	Keep
)

var outcomeNames = []string{"unknown", "converged", "unconverged", "removable", "keep"}

func (o Outcome) String() string {
	if int(o) >= len(outcomeNames) {
		o = Unknown
	}
	return outcomeNames[o]
}

// ExitCode returns 0 when nothing would be lost, 1 when something would, and 3
// when the gate could not tell.
func (o Outcome) ExitCode() int {
	switch o {
	case Converged, Removable:
		return 0
	case Unconverged, Keep:
		return 1
	default:
		return 3
	}
}

// MarshalText returns the outcome's name.
func (o Outcome) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalText reads a name. One it does not know is [Unknown].
func (o *Outcome) UnmarshalText(text []byte) error {
	*o = Outcome(max(0, slices.Index(outcomeNames, string(text))))
	return nil
}
