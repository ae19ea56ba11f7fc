package scan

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
		"eyJ" + run:            "",
		"TOKEN=ghp_" + run:     "a GitHub token",
		`"line\nghp_` + run:    "a GitHub token",
		"token%3Dghp_" + run:   "a GitHub token",
		"\x1b[1;32mghp_" + run: "a GitHub token",
		"highp_" + run:         "",
		"id: AKIA" + run[:16]:  "an AWS access key",
		"AKIA" + run:           "",
		"task-proj-" + run:     "",
		// Across the end of the first piece.
		strings.Repeat(" ", piece-10) + "glpat-" + run: "a GitLab token",
		strings.Repeat(" ", 3*piece) + "npm_" + run:    "an npm token",
	} {
		found, err := Content("", strings.NewReader(text))
		if got := found.First(); err != nil || got != want {
			t.Errorf("%q: got %q, %v, want %q", strings.TrimSpace(text), got, err, want)
		}
	}
}
