package transcriptpage

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/converge-gate/converge-gate/probe"
)

// The ops are read from the source, since package probe exports no list of them.
func TestEveryOpHasItsSentence(t *testing.T) {
	files, err := filepath.Glob("../../../probe/*.go")
	if err != nil {
		t.Fatal(err)
	}
	found := 0
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			op, isOp := declaredOp(node)
			if !isOp {
				continue
			}
			found++
			if asks[op] == "" && retiredAsks[op] == "" {
				t.Errorf("asks.go has no sentence for the op %s", op)
			}
		}
	}
	if found < len(asks) {
		t.Errorf("found %d ops for %d sentences", found, len(asks))
	}
}

func declaredOp(node ast.Node) (probe.Op, bool) {
	spec, isValue := node.(*ast.ValueSpec)
	if !isValue || len(spec.Values) != 1 {
		return "", false
	}
	kind, named := spec.Type.(*ast.Ident)
	literal, isLiteral := spec.Values[0].(*ast.BasicLit)
	if !named || kind.Name != "Op" || !isLiteral {
		return "", false
	}
	name, err := strconv.Unquote(literal.Value)
	return probe.Op(name), err == nil
}
