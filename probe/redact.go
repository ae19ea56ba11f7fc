package probe

import (
	"regexp"
	"slices"
	"strings"
)

const redacted = "[redacted]"

// configKeys selects what the rules need. The rest of the config is never read.
const configKeys = `^(filter\..*\.(clean|process|smudge|required)` +
	`|remote\..*\.(url|pushurl|fetch|push|mirror|promisor)|remote\.pushdefault|push\.default|url\..*\.(push)?insteadof` +
	`|user\.email|core\.(bare|worktree|sshcommand)|extensions\..*|includeif\..*` +
	`|credential\.(.*\.)?helper|http\..*\.savecookies|gc\.worktreepruneexpire|convergegate\.end)$`

var secrets = []struct {
	// hint is a quick test that every match passes, which spares most answers the search.
	hint    func(string) bool
	pattern *regexp.Regexp
	replace string
}{
	{holds("://"), regexp.MustCompile(`://(?:[^\s\x00/:]+:[^\s\x00]*|[^\s\x00/]*)@`), "://" + redacted + "@"},
	{holds("://"), regexp.MustCompile(`(://[^\s\x00?#]*[?#])[^\s\x00']+`), "${1}" + redacted},
	{regexp.MustCompile(`@[\w.-]+:`).MatchString, regexp.MustCompile(`(^|[\s\x00'"])[^\s\x00'"/@:]+:[^\s\x00/@]+@([\w.-]+:)`), "${1}" + redacted + "@${2}"},
	{holds("uthorization:", "UTHORIZATION:"), regexp.MustCompile(`((?:[Aa]uthorization|AUTHORIZATION): *)[^\n\x00]+`), "${1}" + redacted},
	{holds("gh"), regexp.MustCompile(`gh[pousr]_[A-Za-z0-9]{20,}`), redacted},
	{holds("github_pat_"), regexp.MustCompile(`github_pat_\w{20,}`), redacted},
	{holds("gl"), regexp.MustCompile(`gl(?:pat|cbt|dt|ptt)-[\w-]{20,}`), redacted},
}

func holds(texts ...string) func(string) bool {
	return func(s string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(s, text) })
	}
}

// redact replaces the credentials in free text with a marker.
func redact(s string) string {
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

// redactURL is for text that is one URL, whose password may then hold white space.
func redactURL(url string) string {
	return redact(spacedUserInfo.ReplaceAllString(url, "://"+redacted+"@"))
}

// redactConfig keeps only whether a configured program is set, since a command
// line can hold anything. Keys are redacted too: a token can sit in a url.*.insteadOf key.
func redactConfig(out string) string {
	fields := strings.Split(out, "\x00")
	for i := 1; i < len(fields); i += 2 {
		key, value, set := strings.Cut(fields[i], "\n")
		section, _, _ := strings.Cut(key, ".")
		program := section == "filter" || section == "credential" || section == "includeif" || key == "core.sshcommand"
		switch {
		case program && value != "":
			value = redacted
		case !strings.HasSuffix(key, ".fetch"):
			value = redactURL(value)
		}
		if dot := strings.LastIndexByte(key, '.'); section != "filter" && dot > len(section) {
			key = section + "." + redactURL(key[len(section)+1:dot]) + key[dot:]
		}
		if fields[i] = key; set {
			fields[i] += "\n" + value
		}
	}
	return strings.Join(fields, "\x00")
}
