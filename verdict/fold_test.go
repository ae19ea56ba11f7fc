package verdict_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/verdict"
)

// drawTree returns a folded verdict and, found without the fold, every reason under it in order.
func drawTree(t *rapid.T, site string, depth int) (verdict.Verdict, []verdict.Reason) {
	var want []verdict.Reason
	for _, code := range rapid.SliceOfN(rapid.SampledFrom(verdict.Codes()), 0, 2).Draw(t, "codes") {
		if rapid.IntRange(0, 3).Draw(t, "stands") == 3 {
			want = append(want, verdict.Reason{Kind: code.Kind(), Code: code, Site: site, Probes: []int{len(site)}})
		}
	}
	own := verdict.Of(site, witnessesOf(site).everything(), want...)
	var children []verdict.Verdict
	for i := range rapid.IntRange(0, depth).Draw(t, "children") {
		child, reasons := drawTree(t, fmt.Sprint(site, "/", i), depth-1)
		children, want = append(children, child), append(want, reasons...)
	}
	return verdict.Fold(own, children...), want
}

func TestFoldDropsNoReasonAndAStandingChildKeepsItsParent(t *testing.T) {
	gittest.Property(t, func(t *rapid.T) {
		folded, want := drawTree(t, "top", 3)
		if diff := cmp.Diff(want, folded.Reasons()); diff != "" {
			t.Fatal(diff)
		}
		proof, collectable := folded.Proof()
		if collectable != (len(want) == 0) || collectable && proof.Site() != "top" {
			t.Fatalf("collectable: %t, with the proof of %q and %d reasons below", collectable, proof.Site(), len(want))
		}
	})
}

func TestFoldIsTheSameHoweverItIsGrouped(t *testing.T) {
	gittest.Property(t, func(t *rapid.T) {
		a, _ := drawTree(t, "a", 1)
		b, _ := drawTree(t, "b", 1)
		c, _ := drawTree(t, "c", 1)
		flat := verdict.Fold(a, b, c).Reasons()
		for _, grouped := range []verdict.Verdict{verdict.Fold(verdict.Fold(a, b), c), verdict.Fold(a, verdict.Fold(b, c))} {
			if diff := cmp.Diff(flat, grouped.Reasons()); diff != "" {
				t.Fatal(diff)
			}
		}
	})
}

func TestAVerdictCannotBeChangedThroughItsReasons(t *testing.T) {
	given := []verdict.Reason{{Code: verdict.Unpushed}}
	v := verdict.Stands(given...)
	given[0].Waived, v.Reasons()[0].Waived = true, true
	if v.Reasons()[0].Waived {
		t.Error("the verdict shares its reasons with its caller")
	}
}
