//go:build unix

package machine_test

import (
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/probe"
)

// Linux reads //a/b as /a/b, so only the path in a refusal shows which of the two was asked for.
// On Windows the path would name a server.
func TestAShareKeepsBothItsSlashes(t *testing.T) {
	w := gittest.Empty(t)
	share, tooLong := "/"+w.Root, strings.Repeat("x", 300)
	for _, q := range []probe.Question{
		{Op: probe.Kinds, Path: share, Input: input(tooLong)},
		{Op: probe.Explore, Path: share, Args: probe.ListOf("all"), Input: input(tooLong)},
		{Op: probe.Frontier, Path: share + "/gone"},
	} {
		if a := ask(t, q); !strings.Contains(a.Stdout, " "+share+"/") {
			t.Errorf("%s: %q", q.Op, a.Stdout)
		}
	}
}
