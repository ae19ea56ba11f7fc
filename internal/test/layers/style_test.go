package layers

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/internal/test/gittest"
)

// hidesWrite reports whether the first clause of an if has an effect that its reader would not look for there.
// It may declare variables. It may also set err, with what a call returns, when err is what the if tests.
func hidesWrite(s *ast.IfStmt) bool {
	switch first := s.Init.(type) {
	case nil:
		return false
	case *ast.AssignStmt:
		return first.Tok != token.DEFINE && !setsTestedError(first, s.Cond)
	}
	return true
}

func setsTestedError(first *ast.AssignStmt, condition ast.Expr) bool {
	_, isCall := first.Rhs[0].(*ast.CallExpr)
	test, isComparison := condition.(*ast.BinaryExpr)
	return isCall && isComparison && len(first.Rhs) == 1 && isErr(first.Lhs[len(first.Lhs)-1]) && isErr(test.X)
}

func isErr(e ast.Expr) bool {
	name, ok := e.(*ast.Ident)
	return ok && name.Name == "err"
}

func hiddenWrites(t *testing.T, name string, text []byte) []token.Position {
	t.Helper()
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, name, text, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	var found []token.Position
	for node := range ast.Preorder(file) {
		if s, ok := node.(*ast.IfStmt); ok && hidesWrite(s) {
			found = append(found, positions.Position(s.Pos()))
		}
	}
	return found
}

func TestNoIfHidesAWrite(t *testing.T) {
	root := os.DirFS(gittest.ProjectRoot())
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, ".go") {
			return err
		}
		text, err := fs.ReadFile(root, name)
		for _, at := range hiddenWrites(t, name, text) {
			t.Errorf("%s:%d: give the first clause of this if a line of its own", name, at.Line)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestWhatCountsAsAHiddenWrite(t *testing.T) {
	for clauses, want := range map[string]int{
		"n := f(); n > 0":          0,
		"err = f(); err != nil":    0,
		"n, err = f(); err != nil": 0,
		"ok = true; n > 0":         1,
		"n = f(); n > 0":           1,
		"n++; n > 9":               1,
		"erase(); err != nil":      1,
		"n, err = f(); n > 0":      1,
	} {
		if got := hiddenWrites(t, "example.go", []byte("package p; func g() { if "+clauses+" {} }")); len(got) != want {
			t.Errorf("if %s: found %d, want %d", clauses, len(got), want)
		}
	}
}
