// Package configfile reads the syntax of .converge-gate.toml.
package configfile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2/unstable"
	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/converge-gate/converge-gate/internal/words"
)

// Name is the file's name in the main working tree.
const Name = ".converge-gate.toml"

var keys = []string{"allow", "disposable", "precious", "places", "map", "bare"}

// A Value is one string of one key.
type Value struct {
	Line int
	Key  string
	Text string
}

// Parse returns the file's values in order. Each key takes a string or a list of
// strings, and map also takes a table, whose entries come back as FROM=TO.
func Parse(data []byte) ([]Value, error) {
	// Windows editors and shells start a file with a byte order mark, in UTF-8 or UTF-16.
	data, _, err := transform.Bytes(encoding.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	// TOML has no other use for a carriage return, so a lone one is a line end too.
	data = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)))
	if err := checkSyntax(data); err != nil {
		return nil, err
	}
	r := reader{data: data}
	r.parser.Reset(data)
	var table []string
	for r.parser.NextExpression() {
		switch node := r.parser.Expression(); node.Kind {
		case unstable.KeyValue:
			err = r.keyValue(table, node)
		case unstable.Table, unstable.ArrayTable:
			var line int
			if table, line, err = r.key(nil, node); err == nil && table[0] != "map" {
				err = fmt.Errorf(`line %d: %s is not a table: write %s = ["…"]`, line, table[0], table[0])
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return r.values, r.parser.Error()
}

type reader struct {
	data   []byte
	parser unstable.Parser
	values []Value
}

func (r *reader) line(node *unstable.Node) int {
	return 1 + bytes.Count(r.data[:node.Raw.Offset], []byte("\n"))
}

func (r *reader) key(prefix []string, node *unstable.Node) (path []string, line int, err error) {
	path = slices.Clone(prefix)
	for parts := node.Key(); parts.Next(); {
		path, line = append(path, string(parts.Node().Data)), r.line(parts.Node())
	}
	switch {
	case !slices.Contains(keys, path[0]):
		err = fmt.Errorf("line %d: unknown key %q: the nearest valid one is %q, of %s", line, path[0], words.Nearest(path[0], keys), strings.Join(keys, ", "))
	case len(path) > 1 && path[0] != "map":
		err = fmt.Errorf("line %d: %s takes a string or a list of strings, not a table", line, path[0])
	case len(path) == 2 && slices.Contains(keys, path[1]):
		err = fmt.Errorf("line %d: %s is inside the table map: move it above [map]", line, path[1])
	case len(path) == 2 && strings.Contains(path[1], "="):
		err = fmt.Errorf("line %d: the path that map rewrites cannot hold a =", line)
	case len(path) > 2:
		err = fmt.Errorf("line %d: a path that is a key of map needs quotes", line)
	}
	return path, line, err
}

func (r *reader) keyValue(prefix []string, node *unstable.Node) error {
	path, line, err := r.key(prefix, node)
	if err != nil {
		return err
	}
	return r.value(path, line, node.Value())
}

func (r *reader) value(path []string, line int, node *unstable.Node) error {
	if node.Kind == unstable.String {
		text := strings.Join(append(slices.Clone(path[1:]), string(node.Data)), "=")
		if strings.ContainsFunc(text, unicode.IsControl) {
			return fmt.Errorf("line %d: %q holds a control character: %s", r.line(node), text, backslashHint)
		}
		r.values = append(r.values, Value{r.line(node), path[0], text})
		return nil
	}
	if node.Kind != unstable.Array && node.Kind != unstable.InlineTable {
		return fmt.Errorf("line %d: %s takes a string or a list of strings, in quotes", line, path[0])
	}
	for children := node.Children(); children.Next(); {
		var err error
		if node.Kind == unstable.Array {
			err = r.value(path, line, children.Node())
		} else {
			err = r.keyValue(path, children.Node())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
