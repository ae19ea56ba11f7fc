package configfile

import (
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
	`alow = ["stash"]`:          `unknown key "alow": the nearest valid one is "allow"`,
	`Place = "x"`:               `the nearest valid one is "places"`,
	`[converge-gate]`:           "of allow, disposable, precious, places, map, bare",
	`[allow]`:                   "allow is not a table",
	`allow.stash = "yes"`:       "not a table",
	`allow = true`:              "in quotes",
	`allow = [stash]`:           "put each value in quotes",
	`allow = [“stash”]`:         "use straight quotes",
	"allow =\u00A0\"stash\"":    "no-break",
	`allow: [stash]`:            `write key = ["value"]`,
	"```toml":                   "Markdown fence",
	"a\x00l\x00":                "UTF-8",
	`bare = "again"`:            "already defined",
	`places = "C:\Users\me"`:    "single quotes",
	`places = "tmp\new"`:        "single quotes",
	`map = {allow = "stash"}`:   "move it above [map]",
	`map = {"/a=b" = "."}`:      "cannot hold a =",
	`map = {ws.git = "."}`:      "needs quotes",
	`precious = ["a", "b" "c"]`: "",
}

func TestAMistakeNamesItsLineAndCause(t *testing.T) {
	for line, want := range mistakes {
		values, err := Parse([]byte("bare = 'x'\r\n" + line + "\r\n"))
		if err == nil || !strings.HasPrefix(err.Error(), "line 2: ") || !strings.Contains(err.Error(), want) || values != nil {
			t.Errorf("%q gives %v and the error %v, want line 2 and %q", line, values, err, want)
		}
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
