package render

import (
	"slices"

	"github.com/converge-gate/converge-gate/report"
)

// WorstFirst compares outcomes: work at risk, then could not tell, then a pass.
func WorstFirst(a, b report.Outcome) int {
	exits := []int{1, 3, 0}
	return slices.Index(exits, a.ExitCode()) - slices.Index(exits, b.ExitCode())
}
