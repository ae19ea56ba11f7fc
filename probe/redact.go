package probe

import (
	"strings"

	"github.com/converge-gate/converge-gate/internal/secret"
)

const redacted = secret.Marker

func redact(s string) string { return secret.Redact(s) }

// configKeys selects what the rules need. The rest of the config is never read.
const configKeys = `^(filter\..*\.(clean|process|smudge|required)` +
	`|remote\..*\.(url|pushurl|fetch|push|mirror|promisor)|remote\.pushdefault|push\.(default|followtags|recursesubmodules)|submodule\.recurse|url\..*\.(push)?insteadof` +
	`|user\.(email|name)|core\.(bare|worktree|sshcommand)|extensions\..*|includeif\..*` +
	`|remote\..*\.(partialclonefilter|prune)|fetch\.prune|branch\..*\.(remote|pushremote|merge)|svn-remote\..*\.(url|fetch|branches|tags)` +
	`|core\.(trustctime|checkstat|hookspath|ignorecase|sparsecheckout)|status\.showuntrackedfiles|annex\.uuid|lfs\.storage|submodule\..*\.ignore` +
	`|credential\.(.*\.)?helper|http\..*\.savecookies|gc\.worktreepruneexpire|convergegate\.end)$`

// redactConfig keeps only whether a configured program is set, since a command
// line can hold anything. Keys are redacted too: a token can sit in a url.*.insteadOf key.
func redactConfig(out string) string {
	fields := strings.Split(out, "\x00")
	for i := 1; i < len(fields); i += 2 {
		key, value, set := strings.Cut(fields[i], "\n")
		section, _, _ := strings.Cut(key, ".")
		program := section == "filter" || section == "credential" || section == "includeif" || key == "core.sshcommand" || key == "user.name"
		switch {
		case program && value != "":
			value = redacted
		case !strings.HasSuffix(key, ".fetch"):
			value = secret.RedactURL(value)
		}
		if dot := strings.LastIndexByte(key, '.'); section != "filter" && dot > len(section) {
			key = section + "." + secret.RedactURL(key[len(section)+1:dot]) + key[dot:]
		}
		fields[i] = key
		if set {
			fields[i] += "\n" + value
		}
	}
	return strings.Join(fields, "\x00")
}
