package proof_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/converge-gate/converge-gate/internal/rules/internal/proof"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/verdict"
)

// drawTree returns a folded verdict and, found without the fold, every reason under it in order.
func drawTree(t *rapid.T, site string, depth int) (proof.Verdict, []verdict.Reason) {
	var want []verdict.Reason
	for _, code := range rapid.SliceOfN(rapid.SampledFrom(verdict.Codes()), 0, 2).Draw(t, "codes") {
		if rapid.IntRange(0, 3).Draw(t, "stands") == 3 {
			want = append(want, verdict.Reason{Kind: code.Kind(), Code: code, Site: site, Probes: []int{len(site)}})
		}
	}
	own := proof.Of(site, witnessesOf(site).everything(), want...)
	var children []proof.Verdict
	for i := range rapid.IntRange(0, depth).Draw(t, "children") {
		child, reasons := drawTree(t, fmt.Sprint(site, "/", i), depth-1)
		children, want = append(children, child), append(want, reasons...)
	}
	return proof.Fold(own, children...), want
}

func TestFoldDropsNoReasonAndAStandingChildKeepsItsParent(t *testing.T) {
	gittest.Property(t, func(t *rapid.T) {
		folded, want := drawTree(t, "top", 3)
		if diff := cmp.Diff(want, folded.Reasons()); diff != "" {
			t.Fatal(diff)
		}
		shown, collectable := folded.Proof()
		if collectable != (len(want) == 0) || collectable && shown.Site() != "top" {
			t.Fatalf("collectable: %t, with the proof of %q and %d reasons below", collectable, shown.Site(), len(want))
		}
	})
}

func TestFoldIsTheSameHoweverItIsGrouped(t *testing.T) {
	gittest.Property(t, func(t *rapid.T) {
		a, _ := drawTree(t, "a", 1)
		b, _ := drawTree(t, "b", 1)
		c, _ := drawTree(t, "c", 1)
		flat := proof.Fold(a, b, c).Reasons()
		for _, grouped := range []proof.Verdict{proof.Fold(proof.Fold(a, b), c), proof.Fold(a, proof.Fold(b, c))} {
			if diff := cmp.Diff(flat, grouped.Reasons()); diff != "" {
				t.Fatal(diff)
			}
		}
	})
}

func TestAVerdictCannotBeChangedThroughItsReasons(t *testing.T) {
	given := []verdict.Reason{{Code: verdict.Unpushed}}
	v := proof.Stands(given...)
	given[0].Waived, v.Reasons()[0].Waived = true, true
	if v.Reasons()[0].Waived {
		t.Error("the verdict shares its reasons with its caller")
	}
}
