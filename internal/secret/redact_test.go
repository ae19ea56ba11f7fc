package secret

import (
	"strings"
	"testing"
)

func TestCredentialsInGitsOutputAreRedacted(t *testing.T) {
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
		if got := Redact(text); got != want {
			t.Errorf("%q\n got %q\nwant %q", text, got, want)
		}
	}
}
