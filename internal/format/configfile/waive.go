package configfile

import (
	"fmt"
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"
)

// The keys of the values that a table of waive comes back as.
const (
	// Waive opens a table, and has no text.
	Waive       = "waive"
	WaiveCode   = "waive.code"
	WaiveMatch  = "waive.match"
	WaiveReason = "waive.reason"
	WaiveUntil  = "waive.until"
)

var waiveKeys = []string{"code", "match", "reason", "until"}

func (f *flattener) openWaiver(line int) {
	f.inWaiver = true
	f.values = append(f.values, Value{Line: line, Key: Waive})
}

// checkInWaiver checks a key whose path starts with waive and goes on.
func (k key) checkInWaiver() error {
	switch name := k.path[1]; {
	case slices.Contains(keys, name):
		return fmt.Errorf("line %d: %s is inside a table of waive: move it above the first [[waive]]", k.line, name)
	case !slices.Contains(waiveKeys, name):
		return unknownKey(k.line, name, waiveKeys)
	case len(k.path) > 2:
		return fmt.Errorf("line %d: %s takes a string or a list of strings, not a table", k.line, name)
	}
	return nil
}

// addToWaiver adds the value of code, match, reason or until.
func (f *flattener) addToWaiver(k key, value *unstable.Node) error {
	if !f.inWaiver { // waive.code = "stash" opens a table without a header
		f.openWaiver(k.line)
	}
	name := k.path[1]
	if name == "until" && value.Kind != unstable.String {
		if value.Kind != unstable.LocalDate {
			return fmt.Errorf("line %d: until takes one day, such as 2030-12-31", k.line)
		}
		return f.add(Value{k.line, WaiveUntil, string(value.Data)})
	}
	before := len(f.values)
	if err := f.addValue(k, value); err != nil {
		return err
	}
	// An empty list of globs must not read as a waiver of everything.
	if len(f.values) == before {
		return fmt.Errorf("line %d: %s is empty", k.line, name)
	}
	return nil
}
