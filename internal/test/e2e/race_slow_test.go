//go:build unix && slow

package e2e

import (
	"slices"
	"testing"
)

func TestWorkThatMovesWithinABatchNeverPasses(t *testing.T) { testMovingWork(t, slices.Backward) }
