package words_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/internal/words"
)

var hostile = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"a", " ", "'", `"`, `\`, "$x", "$(false)", "`", ";", "*", "~", "=", "-n", "%s", "!", "#", "##[", "::", "{a,b}",
	"\n", "\r", "\t", "\x1b[2J", "\xff", "é", "\u202e",
}), 0, 5), func(parts []string) string { return strings.Join(parts, "") })

func TestACommandComesBackFromTheShellUnchanged(t *testing.T) {
	bash := gittest.Need(t, "bash")
	gittest.Property(t, func(t *rapid.T) {
		args := rapid.SliceOfN(hostile, 1, 6).Draw(t, "args")
		line := words.Command(args...)
		if !words.Printable(line) || words.Inert("git "+line) != "git "+line {
			t.Fatalf("%q is not one inert line", line)
		}
		shell := "sh"
		if strings.Contains(line, `$'\n'`) {
			shell = bash // a name that ends in a newline needs a shell that knows $'…'
		}
		out, err := exec.Command(shell, "-c", `printf '%s\0' `+line).Output()
		if diff := cmp.Diff(strings.Join(args, "\x00")+"\x00", string(out)); err != nil || diff != "" {
			t.Fatalf("%s: %v\n%s", line, err, diff)
		}
	})
}

func TestNamesArePrintableAndStayDistinct(t *testing.T) {
	gittest.Property(t, func(t *rapid.T) {
		a, b := hostile.Draw(t, "a"), hostile.Draw(t, "b")
		for _, shown := range []string{words.Name(a), words.Escape(a), words.Line(strings.Repeat(a, 200))} {
			if !words.Printable(shown) {
				t.Fatalf("%q is shown as %q", a, shown)
			}
		}
		if a != b && words.Name(a) == words.Name(b) || words.Name(words.Name(a)) == words.Name(a) && words.Name(a) != a {
			t.Fatalf("%q and %q are both shown as %s", a, b, words.Name(a))
		}
	})
}

func TestPhrases(t *testing.T) {
	for _, c := range [][2]string{
		{words.Count(1, "file"), "1 file"},
		{words.Count(0, "file"), "0 files"},
		{words.Count(2, "stash entry"), "2 stash entries"},
		{words.Count(2, "branch"), "2 branches"},
		{words.Count(2, "process"), "2 processes"},
		{words.Count(2, "day"), "2 days"},
		{words.Count(2, "path"), "2 paths"},
		{words.Some([]string{"a", "b\n", "c", "d", "e"}), `a, "b\n", c and 2 more`},
		{words.Inert("  ::error::x ##[group]"), `  \::error::x ##\[group]`},
		{words.Nearest("Squash", []string{"stash", "squashed", "locked"}), "squashed"},
		{words.Command("git", "-C", "/src/ws", "push", "a b"), "git -C /src/ws push 'a b'"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

// Names are part of recorded questions, so their spelling is fixed for good.
func TestNamesAreSpelledByUnicode15(t *testing.T) {
	for name, want := range map[string]string{
		"\U0001FAE8":        "\U0001FAE8",   // came with Unicode 15
		"\U0001FAE9":        `"\U0001fae9"`, // came with Unicode 16
		"\"é\\\t\xff\u200b": `"\"é\\\t\xff\u200b"`,
	} {
		if got := words.Name(name); got != want {
			t.Errorf("%+q is spelled %s, want %s", name, got, want)
		}
	}
}
