package save

import (
	"strings"
	"testing"
)

func TestWhatIsTakenForASecret(t *testing.T) {
	// The texts are put together here, so that no scanner takes this file for a leak.
	header, run := "-----BEGIN RSA PRIVATE"+" KEY-----", strings.Repeat("A", 36)
	for text, want := range map[string]string{
		header + "\nMIIE":                             "a private key",
		`{"key": "` + header + `\nMIIE"}`:             "a private key",
		`prefix := "` + header + `"`:                  "",
		"-----BEGIN PUBLIC KEY-----\nMIIE":            "",
		"Bearer eyJ" + run + ".eyJ" + run + "." + run: "a JWT",
		"eyJ" + run:           "",
		"TOKEN=ghp_" + run:    "a GitHub token",
		`"line\nghp_` + run:   "a GitHub token",
		"highp_" + run:        "",
		"id: AKIA" + run[:16]: "an AWS access key",
		"AKIA" + run:          "",
		"task-proj-" + run:    "",
		// Across the end of the first piece.
		strings.Repeat(" ", piece-10) + "glpat-" + run: "a GitLab token",
		strings.Repeat(" ", 3*piece) + "npm_" + run:    "an npm token",
	} {
		found, err := new(scanner).scan(strings.NewReader(text))
		if got := strings.TrimPrefix(found.beyond(nil), "likely secret: it holds "); err != nil || got != want {
			t.Errorf("%q: got %q, %v, want %q", strings.TrimSpace(text), got, err, want)
		}
	}
}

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
