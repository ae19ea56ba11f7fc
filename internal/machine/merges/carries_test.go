package merges

import (
	"bufio"
	"fmt"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/converge-gate/converge-gate/probe"
)

func TestHasChange(t *testing.T) {
	lines := func(s string) string { return strings.ReplaceAll(s, " ", "\n") + "\n" }
	const base = "a b c d e f g h"
	for name, c := range map[string]struct {
		to, later string
		want      bool
	}{
		"beside another edit":    {"a b c d e f X h", "Y b c d e f X h", true},
		"a deletion":             {"a b c d e f h", "Y b c d e f h", true},
		"absent":                 {"a b c d e f X h", "Y b c d e f g h", false},
		"an absent deletion":     {"a b c d e f h", "Y b c d e f g h", false},
		"half of it":             {"Z b c d e f X h", "a b c d e f X h", false},
		"in another place":       {"a b c d e f g X h", "a X b c d e f g h", false},
		"with other indentation": {"a b c d e f \tX h", "a b c d e f X h", false},
	} {
		if got := newChange(lines(base), lines(c.to)).isIn(lines(c.later)); got != c.want {
			t.Errorf("%s: %t", name, got)
		}
	}
}

func TestCarriesAnswersEachPairOfSides(t *testing.T) {
	blob := func(text, pairs string) string { return fmt.Sprintf("id %d %s\n%s\n", len(text), pairs, text) }
	output := blob("a\nb\nc\n", "") + blob("\x00", "") + blob("a\nb\nX\n", "") + blob("a\nY\nc\n", "") +
		blob("Z\nb\nX\n", "0 2 0 3 0 1 0 9") + blob("\x00", "0 2")
	got, err := carries(probe.Question{}, bufio.NewReader(iotest.OneByteReader(strings.NewReader(output))))
	if want := "yn??\n?\n"; err != nil || got != want {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
}
