// Package configfile reads the syntax of .converge-gate.toml.
//
//  1. The bytes become text with plain line ends, however the file was saved.
//  2. The library decodes the text into a [document], and names the line of any slip (syntax.go).
//  3. Each key's strings are flattened into values. What a value means is for the rules to say.
//
// The library does not tell where a value that it accepted stands, so its line is
// looked up among the words of the text (lines.go).
package configfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"
	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Name is the file's name in the main working tree.
const Name = ".converge-gate.toml"

var keys = []string{"allow", "disposable", "precious", "places", "map", "bare", "targets", Waive}

// A document is the file as the library decodes it. No one Go type has all the
// forms that a key takes: a string, a list, and for map and waive a table.
type document struct {
	Allow, Disposable, Precious, Places, Map, Bare, Targets, Waive any
}

// A Value is one string of one key.
type Value struct {
	Line int
	Key  string
	Text string
}

// Parse returns the file's values, in the order of their keys. Each key takes a string
// or a list of strings, and map also takes a table, whose entries come back as FROM=TO.
// Each table of waive comes back as a value of the key [Waive], and then its own.
func Parse(data []byte) ([]Value, error) {
	// Windows editors and shells start a file with a byte order mark, in UTF-8 or UTF-16.
	data, _, err := transform.Bytes(encoding.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	// TOML has no other use for a carriage return, so a lone one is a line end too.
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	index, err := indexWords(text)
	if err != nil {
		return nil, err
	}
	var doc document
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&doc); err != nil {
		return nil, explain(err, text)
	}
	if err := checkCase(index); err != nil {
		return nil, err
	}
	r := reader{index: index}
	if err := r.readDocument(doc); err != nil {
		return nil, err
	}
	return r.values, nil
}

// A reader flattens a document.
type reader struct {
	index  wordIndex
	values []Value
}

func (r *reader) readDocument(doc document) error {
	byKey := map[string]any{
		"allow": doc.Allow, "disposable": doc.Disposable, "precious": doc.Precious, "places": doc.Places,
		"map": doc.Map, "bare": doc.Bare, "targets": doc.Targets, Waive: doc.Waive,
	}
	for _, key := range r.inOrder(byKey, start) {
		at := r.index.findKey(key, start)
		var err error
		switch {
		case byKey[key] == nil:
		case key == Waive:
			err = r.readWaivers(byKey[key])
		case key != "map" && at.inHeader:
			err = fmt.Errorf(`line %d: %s is not a table: write %s = ["…"]`, at.line, key, key)
		default:
			_, err = r.read(key, "", byKey[key], at)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// inOrder returns the keys of a table as they stand in the file, from a word on.
func (r *reader) inOrder(table map[string]any, from word) []string {
	return slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(table))), func(a, b string) int {
		return cmp.Compare(r.index.findKey(a, from).number, r.index.findKey(b, from).number)
	})
}

// read adds the strings of a value that follows the word at, each after the prefix. It returns the last one's word.
func (r *reader) read(key, prefix string, value any, at word) (word, error) {
	switch value := value.(type) {
	case string:
		at = r.index.findValue(value, at)
		if strings.ContainsFunc(prefix+value, unicode.IsControl) {
			return at, fmt.Errorf("line %d: %q holds a control character: %s", at.line, prefix+value, backslashHint)
		}
		r.values = append(r.values, Value{at.line, key, prefix + value})
		return at, nil
	case []any:
		for _, element := range value {
			var err error
			if at, err = r.read(key, prefix, element, at); err != nil {
				return at, err
			}
		}
		return at, nil
	case map[string]any:
		return at, r.readTable(key, prefix, value, at)
	}
	return at, fmt.Errorf("line %d: %s takes a string or a list of strings, in quotes", at.line, key)
}

// readTable adds the entries of map, and says what is wrong with a table anywhere else.
func (r *reader) readTable(key, prefix string, table map[string]any, from word) error {
	for _, name := range r.inOrder(table, from) {
		at := r.index.findKey(name, from)
		switch {
		case key != "map":
			return fmt.Errorf("line %d: %s takes a string or a list of strings, not a table", at.line, key)
		case prefix != "":
			return fmt.Errorf("line %d: a path that is a key of map needs quotes", at.line)
		case slices.Contains(keys, name):
			return fmt.Errorf("line %d: %s is inside the table map: move it above [map]", at.line, name)
		case strings.Contains(name, "="):
			return fmt.Errorf("line %d: the path that map rewrites cannot hold a =", at.line)
		}
		if _, err := r.read(key, name+"=", table[name], at); err != nil {
			return err
		}
	}
	return nil
}
