package layers

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
)

const module = "github.com/converge-gate/converge-gate/"

// layers is the core, from the bottom up. A package imports only from lower
// layers. Any package that is not listed is an edge, above them all.
var layers = [][]string{
	{"internal/lazy"},
	{"internal/words", "internal/paths", "internal/format/listing"},
	{"internal/format/artifact", "internal/git/lfs", "internal/disk", "internal/machine/limit"},
	{"internal/format/configfile", "internal/format/journal", "internal/rules/catalog"},
	{"internal/secret", "internal/disposal"},
	{"probe"},
	{"internal/format/parse"},
	{"internal/git"},
	{"internal/machine/files", "internal/machine/merges"},
	{"internal/machine/repository"},
	{"internal/machine"},
	{"internal/witness"},
	{"verdict"},
	{"report"},
	{"internal/rules/plan", "internal/format/checkpoint"},
	{"internal/rules/finding"},
	{parts},
	{"internal/rules", "transcripts"},
	{"internal/reading"},
	{"gate"},
}

// parts stands for every package under it. The compiler keeps their imports free of cycles, and edges out.
const parts = "internal/rules/internal"

// minters are the four questions.
var minters = []string{parts + "/forest", parts + "/dirt", parts + "/reach", parts + "/claim"}

// isPure reports whether a package must give the same result on any machine, at any time.
func isPure(pkg string) bool {
	shared := []string{"internal/words", "internal/paths", "internal/format/listing", "internal/format/parse", "internal/format/checkpoint", "internal/git/lfs", "internal/witness", "probe", "verdict", "report"}
	return slices.Contains(shared, pkg) || paths.Within("internal/rules", pkg)
}

func layerOf(pkg string) int {
	if paths.Within(parts, pkg) {
		pkg = parts
	}
	if i := slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, pkg) }); i >= 0 {
		return i
	}
	return len(layers)
}

type source struct {
	pkg, name string
	file      *ast.File
	imports   []string
}

var positions = token.NewFileSet()

// sources returns every Go file but the tests, whatever platform it is for.
func sources(t *testing.T) []source {
	t.Helper()
	var all []source
	root := gittest.ProjectRoot()
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != root && (entry.Name() == "testdata" || entry.Name()[0] == '.') {
			return filepath.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		rel := filepath.ToSlash(name[len(root)+1:])
		s := source{pkg: path.Dir(rel), name: rel}
		if s.file, err = parser.ParseFile(positions, name, nil, parser.SkipObjectResolution); err != nil {
			return err
		}
		for _, spec := range s.file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			s.imports = append(s.imports, imported)
		}
		all = append(all, s)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, pkg := range slices.Concat(layers...) {
		if !slices.ContainsFunc(all, func(s source) bool { return paths.Within(pkg, s.pkg) }) {
			t.Fatalf("found no source of %s", pkg)
		}
	}
	return all
}

// calls returns each qualified name that a file uses, such as "time.Now".
func (s source) calls() []string {
	var names []string
	for node := range ast.Preorder(s.file) {
		switch n := node.(type) {
		case *ast.GoStmt:
			names = append(names, "go")
		case *ast.SelectorExpr:
			if qualifier, ok := n.X.(*ast.Ident); ok {
				names = append(names, qualifier.Name+"."+n.Sel.Name)
			}
		}
	}
	return names
}

func TestImportsPointOneWay(t *testing.T) {
	for _, s := range sources(t) {
		for _, imported := range s.imports {
			pkg, own := strings.CutPrefix(imported, module)
			switch edge := layerOf(s.pkg) == len(layers); {
			case !own, paths.Within(parts, s.pkg) && paths.Within(parts, pkg):
			case edge && pkg == "internal/witness":
				t.Errorf("%s imports %s: an edge decides nothing", s.name, pkg)
			case !edge && layerOf(pkg) >= layerOf(s.pkg):
				t.Errorf("%s imports %s, which is not below it", s.name, pkg)
			}
		}
	}
}

func TestTheRulesKnowNothingOfTheMachine(t *testing.T) {
	// These work on strings alone, whatever package they lie under.
	onlyText := []string{"golang.org/x/text/unicode/rangetable", "net/url"}
	forbidden := []string{"os", "io", "net", "syscall", "runtime", "sync", "unsafe", "crypto", "math/rand", "path/filepath", "golang.org/x"}
	for _, s := range sources(t) {
		if !isPure(s.pkg) {
			continue
		}
		for _, imported := range s.imports {
			if pkg := strings.TrimPrefix(imported, module); pkg == "internal/git" || pkg == "internal/disk" || paths.Within("internal/machine", pkg) {
				t.Errorf("%s imports %s", s.name, pkg)
			}
			if !slices.Contains(onlyText, imported) && slices.ContainsFunc(forbidden, func(f string) bool { return imported == f || strings.HasPrefix(imported, f+"/") }) {
				t.Errorf("%s imports %s", s.name, imported)
			}
		}
		for _, name := range s.calls() {
			if slices.Contains([]string{"go", "time.Now", "time.Since", "time.Until", "time.Local", "time.Sleep"}, name) {
				t.Errorf("%s uses %s", s.name, name)
			}
		}
	}
}

func TestOnlyTheRulesMintWitnesses(t *testing.T) {
	minted := map[string]bool{}
	for _, s := range sources(t) {
		for _, name := range s.calls() {
			if strings.HasPrefix(name, "witness.New") {
				minted[s.pkg] = true
				if !slices.Contains(minters, s.pkg) {
					t.Errorf("%s calls %s", s.name, name)
				}
			}
		}
	}
	if len(minted) != len(minters) {
		t.Errorf("witnesses are minted in %v, want each of %v", minted, minters)
	}
}

// An edge gets a result from package reading, and never runs the rules itself.
func TestOnlyAReadingRunsTheRules(t *testing.T) {
	for _, s := range sources(t) {
		if slices.Contains(s.calls(), "rules.Run") && s.pkg != "internal/reading" {
			t.Errorf("%s calls rules.Run", s.name)
		}
	}
}

// importedBy returns the files of some packages, and of all the project's packages that they import at any depth.
func importedBy(t *testing.T, packages ...string) []source {
	t.Helper()
	var found []source
	all := sources(t)
	for i := 0; i < len(packages); i++ {
		for _, s := range all {
			if s.pkg != packages[i] {
				continue
			}
			found = append(found, s)
			for _, imported := range s.imports {
				if pkg, own := strings.CutPrefix(imported, module); own && !slices.Contains(packages, pkg) {
					packages = append(packages, pkg)
				}
			}
		}
	}
	if !slices.Contains(packages, "internal/git") {
		t.Fatalf("%s does not lead to internal/git, so its imports were not followed", packages[0])
	}
	return found
}

// Package git exports no way to run a command that is not in one of its tables.
func TestOnlyPackageGitStartsProcesses(t *testing.T) {
	starters := []string{"os.StartProcess", "syscall.Exec", "syscall.ForkExec", "syscall.StartProcess", "unix.Exec"}
	for _, s := range importedBy(t, "cmd/converge-gate") {
		starts := slices.Contains(s.imports, "os/exec") || slices.ContainsFunc(s.calls(), func(name string) bool { return slices.Contains(starters, name) })
		if starts && s.pkg != "internal/git" {
			t.Errorf("%s starts a process", s.name)
		}
	}
}

func TestAReadingCannotRunAWritingCommand(t *testing.T) {
	harmless := []string{"Ask", "Reducer", "MergeRepository", "NewMergeRepository", "EachObject", "BatchObject", "IsBlob", "IsID"}
	for _, s := range importedBy(t, "gate", "internal/reading") {
		for _, spec := range s.file.Imports {
			if spec.Path.Value != strconv.Quote(module+"internal/git") {
				continue
			}
			if spec.Name != nil {
				t.Errorf("%s imports package git under another name, which hides its uses from this test", s.name)
			}
			for _, call := range s.calls() {
				if name, ok := strings.CutPrefix(call, "git."); ok && !slices.Contains(harmless, name) {
					t.Errorf("%s uses %s, which is not known to only read", s.name, call)
				}
			}
		}
	}
}

// A reading's answers must not change with the scanner's rules.
func TestAReadingImportsNoScanner(t *testing.T) {
	for _, s := range importedBy(t, "gate", "internal/reading") {
		if slices.Contains(s.imports, module+"internal/secret/scan") {
			t.Errorf("%s imports the scanner", s.name)
		}
	}
}

// A malformed expression would otherwise panic only when a user first needs it.
func TestEveryConstantExpressionCompiles(t *testing.T) {
	packages := map[string][]*ast.File{}
	for _, s := range sources(t) {
		packages[s.pkg] = append(packages[s.pkg], s.file)
	}
	compiled := 0
	for pkg, files := range packages {
		// Without the imports, the checker reports many errors, but it still works out a package's own constants.
		info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
		_, _ = (&types.Config{Error: func(error) {}}).Check(pkg, positions, files, info)
		for _, file := range files {
			for node := range ast.Preorder(file) {
				call, ok := node.(*ast.CallExpr)
				if !ok || types.ExprString(call.Fun) != "lazy.Regexp" || info.Types[call.Args[0]].Value == nil {
					continue
				}
				compiled++
				if _, err := regexp.Compile(constant.StringVal(info.Types[call.Args[0]].Value)); err != nil {
					t.Errorf("%s: %v", positions.Position(call.Pos()), err)
				}
			}
		}
	}
	if compiled < 90 {
		t.Errorf("only %d expressions were found", compiled)
	}
}
