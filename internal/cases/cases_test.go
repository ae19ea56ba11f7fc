package cases_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/converge-gate/converge-gate/internal/cases"
	"github.com/converge-gate/converge-gate/internal/gittest"
)

func TestMain(m *testing.M) { gittest.Main(m) }

func table(t *testing.T) []cases.Case {
	t.Helper()
	all, err := cases.Load(filepath.Join(gittest.ProjectRoot(), cases.Dir))
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func newRunner(t *testing.T) cases.Runner {
	t.Helper()
	variant, err := cases.ParseVariant(os.Getenv(cases.VariantVariable))
	if err != nil {
		t.Fatal(err)
	}
	scratch, err := cases.NewScratch()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(scratch) })
	return cases.Runner{Gate: gittest.Binary(t), Variant: variant, Scratch: scratch}
}

func runTable(t *testing.T, r cases.Runner) {
	for _, c := range table(t) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			switch result := r.Run(c); {
			case result.Failed:
				t.Error("\n" + result.Output)
			case result.Skipped != "":
				gittest.Skip(t, result.Skipped)
			}
		})
	}
}

func TestCases(t *testing.T) { runTable(t, newRunner(t)) }

func TestEverySafeCaseHasAControlThatIsKept(t *testing.T) {
	if err := cases.CheckControls(table(t)); err != nil {
		t.Error(err)
	}
}
