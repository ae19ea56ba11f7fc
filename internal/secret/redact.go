package secret

import (
	"regexp"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/lazy"
)

// Marker stands where a secret was.
const Marker = "[redacted]"

// credentialPlaces are where a credential stands in a URL or a header, whatever its format.
var credentialPlaces = []struct {
	// hint is a quick test that every match passes, which spares most lines the search.
	hint    func(string) bool
	pattern func() *regexp.Regexp
	replace string
}{
	{containsAny("@"), lazy.Regexp(`://(?:[^\s\x00/:]+:[^\s\x00]*|[^\s\x00/]*)@`), "://" + Marker + "@"},
	{containsAny("?", "#"), lazy.Regexp(`(://[^\s\x00?#]*[?#])[^\s\x00']+`), "${1}" + Marker},
	{namesHostAfterAt, lazy.Regexp(`(^|[\s\x00'"])[^\s\x00'"/@:]+:[^\s\x00/@]+@([\w.-]+:)`), "${1}" + Marker + "@${2}"},
	{containsAny("uthorization:", "UTHORIZATION:"), lazy.Regexp(`((?:[Aa]uthorization|AUTHORIZATION): *)[^\n\x00]+`), "${1}" + Marker},
}

var hostAfterAt = lazy.Regexp(`@[\w.-]+:`)

func namesHostAfterAt(s string) bool { return strings.Contains(s, "@") && hostAfterAt().MatchString(s) }

func containsAny(texts ...string) func(string) bool {
	return func(s string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(s, text) })
	}
}

// Redact replaces the secrets in free text with [Marker], and keeps its lines as they are divided.
// For example, https://me:password@host/a.git becomes https://[redacted]@host/a.git.
func Redact(text string) string {
	// A long text, such as FETCH_HEAD, is searched for each prefix once and not line by line.
	var possible []format
	for _, f := range formats {
		if strings.Contains(text, f.prefix) {
			possible = append(possible, f)
		}
	}
	var b strings.Builder
	b.Grow(len(text))
	for line := range strings.Lines(text) {
		for _, place := range credentialPlaces {
			if place.hint(line) {
				line = place.pattern().ReplaceAllString(line, place.replace)
			}
		}
		content, ended := strings.CutSuffix(line, "\n")
		b.WriteString(withoutTokens(content, possible))
		if ended {
			b.WriteByte('\n')
		}
	}
	return b.String()
}

// withoutTokens also takes a token that is glued to a word, as in "xghp_…", since hiding too much
// does little harm. The exception is a format whose prefix ends ordinary words, which paths are made of.
func withoutTokens(line string, possible []format) string {
	for _, f := range possible {
		var redacted strings.Builder
		copied := 0
		for _, at := range f.matches(line) {
			if !f.endsOrdinaryWords || startsWord(line, at[0]) {
				redacted.WriteString(line[copied:at[0]] + Marker)
				copied = at[1]
			}
		}
		line = redacted.String() + line[copied:]
	}
	return line
}

var spacedUserInfo = lazy.Regexp(`(?s)://(?:[^/:]+:.*|[^/]*)@`)

// RedactURL is for text that is one URL, whose password may then contain white space.
func RedactURL(url string) string {
	return Redact(spacedUserInfo().ReplaceAllString(url, "://"+Marker+"@"))
}
