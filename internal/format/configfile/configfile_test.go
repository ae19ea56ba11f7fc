package configfile

import (
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	encoding "golang.org/x/text/encoding/unicode"
)

const sample = `# a comment
allow = "stash"
precious = [
  "*.env", # another
  'données\x',
]
[map]
"/workspaces/ws" = "."
`

func TestEveryWayOfSavingReadsAlike(t *testing.T) {
	want := []Value{{2, "allow", "stash"}, {4, "precious", "*.env"}, {5, "precious", `données\x`}, {8, "map", "/workspaces/ws=."}}
	crlf := strings.ReplaceAll(sample, "\n", "\r\n")
	little, _ := encoding.UTF16(encoding.LittleEndian, encoding.UseBOM).NewEncoder().String(crlf)
	big, _ := encoding.UTF16(encoding.BigEndian, encoding.UseBOM).NewEncoder().String(sample)
	for name, text := range map[string]string{
		"plain": sample, "CRLF": crlf, "CR": strings.ReplaceAll(sample, "\n", "\r"), "no last line end": strings.TrimSpace(sample),
		"byte order mark": "\uFEFF" + sample, "UTF-16 LE": little, "UTF-16 BE": big,
		"inline table": strings.Replace(sample, "[map]\n\"/workspaces/ws\" = \".\"", "\nmap = {\"/workspaces/ws\" = \".\"}", 1),
		"list":         strings.Replace(sample, "[map]\n\"/workspaces/ws\" = \".\"", "\nmap = [\"/workspaces/ws=.\"]", 1),
	} {
		got, err := Parse([]byte(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}
}

var mistakes = map[string]string{
	`alow = ["stash"]`:                       `unknown key "alow": the nearest valid one is "allow"`,
	`Place = "x"`:                            `the nearest valid one is "places"`,
	`[converge-gate]`:                        "of allow, disposable, precious, places, map, bare",
	`[allow]`:                                "allow is not a table",
	`allow.stash = "yes"`:                    "not a table",
	`allow = true`:                           "in quotes",
	`allow = [stash]`:                        "put each value in quotes",
	`allow = [“stash”]`:                      "use straight quotes",
	"allow =\u00A0\"stash\"":                 "no-break",
	`allow: [stash]`:                         `write key = ["value"]`,
	"```toml":                                "Markdown fence",
	"a\x00l\x00":                             "UTF-8",
	`bare = "again"`:                         "already defined",
	`places = "C:\Users\me"`:                 "single quotes",
	`places = "tmp\new"`:                     "single quotes",
	`map = {allow = "stash"}`:                "move it above [map]",
	`map = {"/a=b" = "."}`:                   "cannot contain a =",
	`map = {ws.git = "."}`:                   "needs quotes",
	`precious = ["a", "b" "c"]`:              "",
	`Precious = "a"`:                         `unknown key "Precious"`,
	`target = "a"`:                           `the nearest valid one is "targets"`,
	`waive = "stash"`:                        "write [[waive]]",
	`waive = {cod = "stash"}`:                `the nearest valid one is "code", of code, match, reason, until`,
	`waive = {allow = "stash"}`:              "move it above",
	`waive = {until = 2030}`:                 "one day",
	`waive = {until = 2030-01-02T10:00:00Z}`: "one day",
	`waive = {match = []}`:                   "match is empty",
	`waive = {match = 1}`:                    "in quotes",
}

func TestAMistakeNamesItsLineAndCause(t *testing.T) {
	for line, want := range mistakes {
		values, err := Parse([]byte("bare = 'x'\r\n" + line + "\r\n"))
		if err == nil || !strings.HasPrefix(err.Error(), "line 2: ") || !strings.Contains(err.Error(), want) || values != nil {
			t.Errorf("%q gives %v and the error %v, want line 2 and %q", line, values, err, want)
		}
	}
}

func TestListsNestedWithoutEndAreRefused(t *testing.T) {
	const depth = 500_000
	if _, err := Parse([]byte("allow = " + strings.Repeat("[", depth) + "1" + strings.Repeat("]", depth))); err == nil {
		t.Error("there is no error")
	}
}

// These are odd, and the first release took them.
func TestEveryShapeThatLoadedStillDoes(t *testing.T) {
	for text, want := range map[string][]Value{
		"allow = [\n[\"stash\"],\n['locked', 'stash']]":             {{2, "allow", "stash"}, {3, "allow", "locked"}, {3, "allow", "stash"}},
		"allow = {}\nplaces = []\n[map]":                            nil,
		`"allow" = """stash"""`:                                     {{1, "allow", "stash"}},
		`allow = "st\u0061sh"`:                                      {{1, "allow", "stash"}},
		"map.'/z' = '.'\nmap.'/a' = ['x', 'y']":                     {{1, "map", "/z=."}, {2, "map", "/a=x"}, {2, "map", "/a=y"}},
		"[[map]]\n'/b' = '.'\n[[map]]\n'/a' = 'x'":                  {{2, "map", "/b=."}, {4, "map", "/a=x"}},
		"map = ['/b=.', {'/a' = 'x'}]":                              {{1, "map", "/b=."}, {1, "map", "/a=x"}},
		"# places = 'a'\nprecious = ['places', '#a']\nplaces = 'a'": {{2, "precious", "places"}, {2, "precious", "#a"}, {3, "places", "a"}},
	} {
		got, err := Parse([]byte(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v (-want +got):\n%s", text, err, diff)
		}
	}
}

func TestWaivers(t *testing.T) {
	const text = `[[waive]]
code = "stash"
reason = """
two
lines"""
until = 2030-01-02

[[waive]]
until = "2030-01-03"
match = ["a",
  "b"]
code = "stash"
`
	want := []Value{
		{1, Waive, ""}, {2, WaiveCode, "stash"}, {3, WaiveReason, "two lines"}, {6, WaiveUntil, "2030-01-02"},
		{8, Waive, ""}, {9, WaiveUntil, "2030-01-03"}, {10, WaiveMatch, "a"}, {11, WaiveMatch, "b"}, {12, WaiveCode, "stash"},
	}
	got, err := Parse([]byte(text))
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	for _, text := range []string{"[waive]\ncode = 'stash'", "waive = {code = 'stash'}", "waive = [{code = ['stash']}]", "waive.code = 'stash'"} {
		if got, err := Parse([]byte(text)); err != nil || len(got) != 2 || got[1].Text != "stash" {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
}

func TestAFileOfCountlessKeysIsRefused(t *testing.T) {
	for format, want := range map[string]string{
		"'/%d' = 'a'\n": "too many keys", "[map.t%d]\n": "too many keys", "[[waive]] # %d\n": "too many keys",
		"k%d = 1\n": "in quotes", "[t%d]\n": "unknown key", "[['t%d']]\n": "unknown key", "k%d.": "line 2: ", "x = {k%d = ": "line 2: ",
	} {
		text := []byte("[map]\n")
		for i := range 60_000 {
			text = fmt.Appendf(text, format, i)
		}
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives the error %v", format, err)
		}
	}
	if values, err := Parse([]byte("precious = [" + strings.Repeat("'a=b.c',\n", 6000) + "]")); len(values) != 6000 {
		t.Errorf("a long list gives %d values and the error %v", len(values), err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	for line := range mistakes {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		values, _ := Parse([]byte(text))
		for _, v := range values {
			// A value travels as one record of a listing, after its line and key.
			if v.Line < 1 || strings.Contains(v.Key, " ") || strings.ContainsFunc(v.Text, unicode.IsControl) {
				t.Errorf("%q gives %+v", text, v)
			}
		}
	})
}
