package globs

import (
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func TestOnlyBracesThatMultiplyAreRefused(t *testing.T) {
	for glob, refused := range map[string]bool{
		strings.Repeat("{a,a}", 10):                   false,
		strings.Repeat("{a,a}", 11):                   true,
		strings.Repeat("{a,a}", 100):                  true,
		strings.Repeat("{,}", 30):                     true,
		"{b," + strings.Repeat("{a,a}", 30) + "}":     true,
		strings.Repeat("{a,{a,a}}", 30):               true,
		strings.Repeat(`\{a,a\}`, 30):                 false,
		"*.{" + strings.Repeat("ext,", 5000) + "pem}": false,
	} {
		if err := Check(glob); (err != nil) != refused {
			t.Errorf("%.40s gives the error %v", glob, err)
		}
	}
}

func FuzzEscape(f *testing.F) {
	for _, name := range []string{"a b", " a ", "[id].tsx", "{a,b}", `a\b"`, "*?", "!a", "~", "é\xff\n", "]"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		glob := Escape(name)
		if err := Check(glob); err != nil || !doublestar.MatchUnvalidated(glob, name) || strings.ContainsAny(glob, ",\\\"\n") {
			t.Errorf("%q gives %q: %v", name, glob, err)
		}
	})
}
