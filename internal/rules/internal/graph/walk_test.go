package graph_test

import (
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
)

func TestMarkAgreesWithReach(t *testing.T) {
	const listed, all = 10, 12 // git did not list the last two
	ids := rapid.SliceOfN(rapid.Map(rapid.IntRange(0, all-1), strconv.Itoa), 0, 3)
	gittest.Property(t, func(t *rapid.T) {
		var commits []parse.Commit
		for i := range listed {
			boundary := rapid.IntRange(0, 4).Draw(t, "kind") == 4
			commits = append(commits, parse.Commit{ID: strconv.Itoa(i), Parents: ids.Draw(t, "parents"), Boundary: boundary})
		}
		g := graph.New(commits)
		for range 2 {
			starts := ids.Draw(t, "starts")
			want, marks := g.Reach(starts...), g.Mark(starts...)
			for i := range all {
				if marks.Has(i) != want[strconv.Itoa(i)] {
					t.Fatalf("commit %d: got %t", i, marks.Has(i))
				}
			}
			g.Remove(strconv.Itoa(rapid.IntRange(0, listed-1).Draw(t, "removed")))
		}
	})
}
