package configfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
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

// readWaivers takes [[waive]], a single [waive], and the inline form of each.
func (r *reader) readWaivers(value any) error {
	tables, isList := value.([]any)
	if !isList {
		tables = []any{value}
	}
	at := start
	for _, table := range tables {
		at = r.index.findKey(Waive, at)
		fields, isTable := table.(map[string]any)
		if !isTable {
			return fmt.Errorf(`line %d: waive takes tables: write [[waive]], and under it code, match and reason; or use allow = ["CODE:GLOB"]`, at.line)
		}
		var err error
		if at, err = r.readWaiver(fields, at); err != nil {
			return err
		}
	}
	return nil
}

// readWaiver adds the table that follows a word, and returns its last key.
func (r *reader) readWaiver(fields map[string]any, from word) (word, error) {
	r.values = append(r.values, Value{Line: from.line, Key: Waive})
	at := from
	for _, name := range r.inOrder(fields, from) {
		at = r.index.findKey(name, from)
		value := fields[name]
		switch text, isText := value.(string); {
		case slices.Contains(keys, name):
			return at, fmt.Errorf("line %d: %s is inside a table of waive: move it above the first [[waive]]", at.line, name)
		case !slices.Contains(waiveKeys, name):
			return at, unknownKey(at.line, name, waiveKeys)
		case name == "reason" && isText:
			value = strings.Join(strings.Fields(text), " ") // it may run over several lines
		case name == "until" && !isText:
			day, isDay := value.(toml.LocalDate)
			if !isDay {
				return at, fmt.Errorf("line %d: until takes one day, such as 2030-12-31", at.line)
			}
			value = day.String()
		}
		before := len(r.values)
		if _, err := r.read(Waive+"."+name, "", value, at); err != nil {
			return at, err
		}
		// An empty list of globs must not read as a waiver of everything.
		if len(r.values) == before {
			return at, fmt.Errorf("line %d: %s is empty", at.line, name)
		}
	}
	return at, nil
}
