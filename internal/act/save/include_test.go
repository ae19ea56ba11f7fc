package save

import "testing"

func TestWhatAGlobIncludes(t *testing.T) {
	for _, c := range []struct {
		glob, name string
		want       bool
	}{
		{"*.pem", "a/b.pem", true},
		{"a/*.pem", "a/b.pem", true},
		{"a/*.pem", "c/a/b.pem", false},
		{"/b.pem", "a/b.pem", false},
		{"./b.pem", "b.pem", true},
		{"a", "c/a/b.pem", true},
		{"[a].pem", "[a].pem", true},
		{".env", ".env.local", false},
	} {
		if got := (Options{Include: []string{c.glob}}).includes(c.name); got != c.want {
			t.Errorf("%s on %s: got %v", c.glob, c.name, got)
		}
	}
}

func TestWhatNamesAFileExactly(t *testing.T) {
	for _, c := range []struct {
		glob, name string
		want       bool
	}{
		{"a/b.pem", "a/b.pem", true},
		{"./b.pem", "b.pem", true},
		{"[a].pem", "[a].pem", true},
		{globFor("[a].pem"), "[a].pem", true},
		{"b.pem", "a/b.pem", false},
		{"a", "a/b.pem", false},
		{"a/*.pem", "a/b.pem", false},
		{"[a].pem", "a.pem", false},
	} {
		if got := (Options{Include: []string{c.glob}}).namesExactly(c.name); got != c.want {
			t.Errorf("%s on %s: got %v", c.glob, c.name, got)
		}
	}
}
