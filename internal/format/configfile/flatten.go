package configfile

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2/unstable"
)

// mostKeys is far more than a person writes. The library's decoder compares each key
// with all those before it, so that a file of very many keys would take minutes.
const mostKeys = 5000

// A key is where a value stands. Its path has all the names that lead there: under
// the header [map], the key "/ws" has the path map, /ws.
type key struct {
	path []string
	line int
}

// A flattener walks the library's syntax tree, and gathers the values.
type flattener struct {
	// lineEnds has the offset of each line end in the text.
	lineEnds []int
	keysSeen int
	// inWaiver is set once a table of waive has been opened.
	inWaiver bool
	values   []Value
}

// flatten returns the values up to the first mistake in the syntax, which it does not report.
func flatten(text []byte) ([]Value, error) {
	var f flattener
	for offset, c := range text {
		if c == '\n' {
			f.lineEnds = append(f.lineEnds, offset)
		}
	}
	var parser unstable.Parser
	parser.Reset(text)
	var table key
	for parser.NextExpression() {
		var err error
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			err = f.addPair(table, node)
		} else {
			table, err = f.openTable(node)
		}
		if err != nil {
			return nil, err
		}
	}
	return f.values, nil
}

func (f *flattener) lineOf(node *unstable.Node) int {
	earlierLines, _ := slices.BinarySearch(f.lineEnds, int(node.Raw.Offset))
	return earlierLines + 1
}

// keyOf returns the key of a header or of a pair that stands in a table. It refuses a key that the file cannot have.
func (f *flattener) keyOf(table key, node *unstable.Node) (key, error) {
	k := key{path: slices.Clone(table.path)}
	for names := node.Key(); names.Next(); {
		k.path = append(k.path, string(names.Node().Data))
		k.line = f.lineOf(names.Node())
	}
	f.keysSeen++
	if f.keysSeen > mostKeys {
		return k, fmt.Errorf("line %d: the file has too many keys: it may have %d", k.line, mostKeys)
	}
	return k, k.check()
}

func (k key) check() error {
	top := k.path[0]
	switch {
	case !slices.Contains(keys, top):
		return unknownKey(k.line, top, keys)
	case len(k.path) == 1:
		return nil
	case top == Waive:
		return k.checkInWaiver()
	case top == CheckpointBranches:
		return notABoolean(k.line)
	case top != "map":
		return fmt.Errorf("line %d: %s takes a string or a list of strings, not a table", k.line, top)
	case slices.Contains(keys, k.path[1]):
		return fmt.Errorf("line %d: %s is inside the table map: move it above [map]", k.line, k.path[1])
	case strings.Contains(k.path[1], "="):
		return fmt.Errorf("line %d: the path that map rewrites cannot contain a =", k.line)
	case len(k.path) > 2:
		return fmt.Errorf("line %d: a path that is a key of map needs quotes", k.line)
	}
	return nil
}

// openTable reads a header, such as [map] or [[waive]].
func (f *flattener) openTable(header *unstable.Node) (key, error) {
	k, err := f.keyOf(key{}, header)
	if err != nil {
		return k, err
	}
	switch name := strings.Join(k.path, "."); {
	case name == Waive:
		f.openWaiver(k.line)
	case name == CheckpointBranches:
		return k, notABoolean(k.line)
	case k.path[0] != "map":
		return k, fmt.Errorf(`line %d: %s is not a table: write %s = ["…"]`, k.line, name, name)
	}
	return k, nil
}

// addPair reads "key = value".
func (f *flattener) addPair(table key, pair *unstable.Node) error {
	k, err := f.keyOf(table, pair)
	if err != nil {
		return err
	}
	if k.path[0] == Waive && len(k.path) > 1 {
		return f.addToWaiver(k, pair.Value())
	}
	return f.addValue(k, pair.Value())
}

func (f *flattener) addValue(k key, value *unstable.Node) error {
	name := strings.Join(k.path, ".")
	switch {
	case name == CheckpointBranches && value.Kind == unstable.Bool:
		return f.add(Value{k.line, name, string(value.Data)})
	case name == CheckpointBranches:
		return notABoolean(k.line)
	case value.Kind == unstable.Array:
		return eachChild(value, func(element *unstable.Node) error { return f.addValue(k, element) })
	case value.Kind == unstable.InlineTable:
		if name == Waive {
			f.openWaiver(f.lineOf(value))
		}
		return eachChild(value, func(pair *unstable.Node) error { return f.addPair(k, pair) })
	case name == Waive:
		return fmt.Errorf(`line %d: waive takes tables: write [[waive]], and under it code, match and reason; or use allow = ["CODE:GLOB"]`, k.line)
	case value.Kind != unstable.String:
		return fmt.Errorf("line %d: %s takes a string or a list of strings, in quotes", k.line, k.path[len(k.path)-1])
	case k.path[0] == "map" && len(k.path) > 1:
		return f.add(Value{f.lineOf(value), "map", k.path[1] + "=" + string(value.Data)})
	case name == WaiveReason: // a reason may run over several lines
		return f.add(Value{f.lineOf(value), name, strings.Join(strings.Fields(string(value.Data)), " ")})
	}
	return f.add(Value{f.lineOf(value), name, string(value.Data)})
}

func notABoolean(line int) error {
	return fmt.Errorf("line %d: %s takes true or false, without quotes", line, CheckpointBranches)
}

func (f *flattener) add(v Value) error {
	if strings.ContainsFunc(v.Text, unicode.IsControl) {
		return fmt.Errorf("line %d: %q contains a control character: %s", v.Line, v.Text, backslashHint)
	}
	f.values = append(f.values, v)
	return nil
}

func eachChild(node *unstable.Node, visit func(*unstable.Node) error) error {
	for children := node.Children(); children.Next(); {
		if err := visit(children.Node()); err != nil {
			return err
		}
	}
	return nil
}
