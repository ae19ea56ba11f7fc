// Package redact takes credentials out of text that will be recorded or shown.
package redact

import (
	"regexp"
	"slices"
	"strings"
)

// Marker stands where a credential was.
const Marker = "[redacted]"

var secrets = []struct {
	// hint is a quick test that every match passes, which spares most answers the search.
	hint    func(string) bool
	pattern *regexp.Regexp
	replace string
}{
	{holds("://"), regexp.MustCompile(`://(?:[^\s\x00/:]+:[^\s\x00]*|[^\s\x00/]*)@`), "://" + Marker + "@"},
	{holds("://"), regexp.MustCompile(`(://[^\s\x00?#]*[?#])[^\s\x00']+`), "${1}" + Marker},
	{regexp.MustCompile(`@[\w.-]+:`).MatchString, regexp.MustCompile(`(^|[\s\x00'"])[^\s\x00'"/@:]+:[^\s\x00/@]+@([\w.-]+:)`), "${1}" + Marker + "@${2}"},
	{holds("uthorization:", "UTHORIZATION:"), regexp.MustCompile(`((?:[Aa]uthorization|AUTHORIZATION): *)[^\n\x00]+`), "${1}" + Marker},
	{holds("gh"), regexp.MustCompile(`gh[pousr]_[A-Za-z0-9]{20,}`), Marker},
	{holds("github_pat_"), regexp.MustCompile(`github_pat_\w{20,}`), Marker},
	{holds("gl"), regexp.MustCompile(`gl(?:pat|cbt|dt|ptt)-[\w-]{20,}`), Marker},
}

func holds(texts ...string) func(string) bool {
	return func(s string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(s, text) })
	}
}

// Text replaces the credentials in free text with a marker.
func Text(s string) string {
	var b strings.Builder
	for line := range strings.Lines(s) {
		for _, secret := range secrets {
			if secret.hint(line) {
				line = secret.pattern.ReplaceAllString(line, secret.replace)
			}
		}
		b.WriteString(line)
	}
	return b.String()
}

var spacedUserInfo = regexp.MustCompile(`(?s)://(?:[^/:]+:.*|[^/]*)@`)

// URL is for text that is one URL, whose password may then hold white space.
func URL(url string) string {
	return Text(spacedUserInfo.ReplaceAllString(url, "://"+Marker+"@"))
}
