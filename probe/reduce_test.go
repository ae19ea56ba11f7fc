package probe

import (
	"bufio"
	"fmt"
	"strings"
	"testing"
	"testing/iotest"
)

func TestRedact(t *testing.T) {
	token := strings.Repeat("x1", 18)
	for text, want := range map[string]string{
		"fatal: 'https://u:s3cret@host.invalid/r.git/' not found": "fatal: 'https://[redacted]@host.invalid/r.git/' not found",
		"https://s3cret@host.invalid/r":                           "https://[redacted]@host.invalid/r",
		"https://u:p@s/s@host.invalid/r":                          "https://[redacted]@host.invalid/r",
		"https://host.invalid/r?token=s3cret and more":            "https://host.invalid/r?[redacted] and more",
		"u:s3cret@host.invalid:r.git":                             "[redacted]@host.invalid:r.git",
		"AUTHORIZATION: basic czNjcmV0\nnext":                     "AUTHORIZATION: [redacted]\nnext",
		"ghs_" + token + " glpat-" + token:                        "[redacted] [redacted]",
		"git@host.invalid:o/r.git":                                "git@host.invalid:o/r.git",
		"file:///src/node_modules/@scope/r":                       "file:///src/node_modules/@scope/r",
		"id\x00HEAD@{1}\x00clone: from https://t@h.invalid/r\x00": "id\x00HEAD@{1}\x00clone: from https://[redacted]@h.invalid/r\x00",
	} {
		if got := redact(text); got != want {
			t.Errorf("%q\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestRedactConfig(t *testing.T) {
	const given = "local\x00remote.f.url\nhttps://u:two s3cret@h.invalid/r\x00" +
		"local\x00url.https://ci:s3cret@h.invalid/.insteadof\nhttps://h.invalid/\x00" +
		"global\x00filter.a@b.clean\nrun --key s3cret\x00local\x00core.bare\x00"
	const want = "local\x00remote.f.url\nhttps://[redacted]@h.invalid/r\x00" +
		"local\x00url.https://[redacted]@h.invalid/.insteadof\nhttps://h.invalid/\x00" +
		"global\x00filter.a@b.clean\n[redacted]\x00local\x00core.bare\x00"
	if got := redactConfig(given); got != want {
		t.Errorf(" got %q\nwant %q", got, want)
	}
}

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

func reduced(t *testing.T, reduce reducer, q Question, output string) string {
	t.Helper()
	got, err := reduce(q, bufio.NewReader(iotest.OneByteReader(strings.NewReader(output))))
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestLandingsKeepsTheWantedWritesAndWhatWasCutShort(t *testing.T) {
	const log = "c1\x00\n:100644 100755 old new M\x00:a\x00:100644 100644 old new M\x00other\x00" +
		"c2\x00::100644 100644 000000 one two none DD\x00:a\x00c3\x00\n:1006"
	const want = "c1 100755 new :a\x00c2 000000 none :a\x00\n:1006"
	if got := reduced(t, landings, Question{Args: ListOf(":a")}, log); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCarriesAnswersEachPairOfSides(t *testing.T) {
	blob := func(text, pairs string) string { return fmt.Sprintf("id %d %s\n%s\n", len(text), pairs, text) }
	output := blob("a\nb\nc\n", "") + blob("\x00", "") + blob("a\nb\nX\n", "") + blob("a\nY\nc\n", "") +
		blob("Z\nb\nX\n", "0 2 0 3 0 1 0 9") + blob("\x00", "0 2")
	if got, want := reduced(t, carries, Question{}, output), "yn??\n?\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
