package secret

import (
	"regexp"
	"strings"

	"github.com/converge-gate/converge-gate/internal/lazy"
)

// A format is a kind of secret that its text gives away.
type format struct {
	what string
	// prefix starts every match. Most texts lack it, and are spared the pattern.
	prefix  string
	pattern func() *regexp.Regexp
	// endsOrdinaryWords is set if the prefix is also the end of ordinary words, as "sk-" is of "task-".
	endsOrdinaryWords bool
}

func newFormat(what, prefix, pattern string) format {
	return format{what: what, prefix: prefix, pattern: lazy.Regexp(pattern)}
}

func (f format) endingOrdinaryWords() format {
	f.endsOrdinaryWords = true
	return f
}

var formats = []format{
	// Code that only names the header has a quote after it, and does not match.
	newFormat("a private key", "-----BEGIN ", `-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn])[\s\\\w+/=:,]*`),
	newFormat("a private key", "PuTTY-User-Key-File-", `PuTTY-User-Key-File-[23]: ssh-[^\x00]{0,400}`),
	newFormat("a private key", "AGE-SECRET-KEY-1", `AGE-SECRET-KEY-1[0-9A-Z]{58}`),
	// An installation token has the form ghs_APPID_JWT. It comes before the JWT, so that it is redacted whole.
	newFormat("a GitHub token", "ghs_", `ghs_[0-9]+_[\w.-]{30,}`),
	newFormat("a JWT", "eyJ", `eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}`),
	newFormat("a GitHub token", "gh", `gh[pousr]_[A-Za-z0-9]{20,}`),
	newFormat("a GitHub token", "github_pat_", `github_pat_\w{20,}`),
	newFormat("a GitLab token", "gl", `gl(?:pat|cbt|dt|ptt|rt|oas)-[\w-]{20,}`),
	newFormat("an AWS access key", "AKIA", `AKIA[0-9A-Z]{16}\b`),
	newFormat("an AWS access key", "ASIA", `ASIA[0-9A-Z]{16}\b`),
	newFormat("a Google API key", "AIza", `AIza[\w-]{35}`),
	newFormat("a Google API key", "AQ.", `AQ\.A[\w-]{45,}`),
	newFormat("a Google OAuth secret", "GOCSPX-", `GOCSPX-[\w-]{20,}`),
	newFormat("a Google OAuth token", "ya29.", `ya29\.[\w.-]{40,}`),
	newFormat("an Azure key", "AccountKey=", `AccountKey=[A-Za-z0-9+/]{86}==`),
	newFormat("a Docker token", "dckr_", `dckr_[po]at_[\w-]{20,}`),
	newFormat("a Discord webhook", "discord", `discord(?:app)?\.com/api/webhooks/[0-9]+/[\w-]{40,}`),
	newFormat("a Slack token", "xapp-", `xapp-[0-9]-[\w-]{20,}`),
	newFormat("a Slack token", "xox", `xox[abeprs]-[0-9]+-[\w-]{10,}`),
	newFormat("a Slack webhook", "hooks.slack.com", `hooks\.slack\.com/services/T\w+/B\w+/\w{20,}`),
	newFormat("a Stripe key", "sk_live_", `sk_live_[A-Za-z0-9]{20,}`),
	newFormat("a Stripe key", "rk_live_", `rk_live_[A-Za-z0-9]{20,}`),
	newFormat("a webhook secret", "whsec_", `whsec_[A-Za-z0-9+/]{24,}`),
	newFormat("an API key", "sk-", `sk-(?:(?:ant|proj|svcacct|admin|or-v1)-[\w-]{30,}|[A-Za-z0-9]{48})`).endingOrdinaryWords(),
	newFormat("an npm token", "npm_", `npm_[A-Za-z0-9]{36}`),
	newFormat("a PyPI token", "pypi-AgE", `pypi-AgE[\w-]{50,}`),
	newFormat("a Hugging Face token", "hf_", `hf_[A-Za-z]{34}`),
	newFormat("a SendGrid key", "SG.", `SG\.[\w-]{22}\.[\w-]{43}`),
	newFormat("a DataStax token", "AstraCS:", `AstraCS:[A-Za-z]{24}:[0-9a-f]{64}`),
	newFormat("a DevCycle key", "dvc_server_", `dvc_server_[0-9a-f_-]{36,}`),
	newFormat("a Discord bot token", "MT", `MT[\w-]{22,26}\.[\w-]{6}\.[\w-]{38}`),
	newFormat("a Docker Swarm token", "SWMTKN-1-", `SWMTKN-1-[0-9a-z]{40,}-[0-9a-z]{20,}`),
	newFormat("an eBay secret", "PRD-", `PRD-[0-9a-f]{12}(?:-[0-9a-f]{4}){4}`),
	newFormat("a Firebase key or token", ":APA91b", `:APA91b[\w-]{134}`),
	newFormat("a MailerSend token", "mlsn.", `mlsn\.[0-9a-f]{64}`),
	newFormat("a NuGet key", "oy2", `oy2[0-9a-z]{43}\b`),
	newFormat("a OneSignal key", "os_v2_", `os_v2_(?:app|org)_[0-9a-z]{90,}`),
	newFormat("an Open VSX token", "ovsx", `ovsx(?:at|p)_[0-9a-f-]{36}`),
	newFormat("a Replicate token", "r8_", `r8_[A-Za-z0-9]{37}\b`),
	newFormat("a Salesforce session", "00D", `00D[A-Za-z0-9]{12,15}![\w.]{80,}`),
	newFormat("a Segment token", "sgp_", `sgp_[A-Za-z0-9]{64}`),
}

// A Token is a secret in a text.
type Token struct {
	// What says what it is, as in "a GitHub token". It is safe to show.
	What string
	// Start and End are its place in the text, in bytes.
	Start, End int
}

// Tokens returns the secrets in a text that have a known format, one format after another.
func Tokens(text string) []Token {
	var tokens []Token
	for _, f := range formats {
		for _, at := range f.matches(text) {
			if startsWord(text, at[0]) {
				tokens = append(tokens, Token{f.what, at[0], at[1]})
			}
		}
	}
	return tokens
}

func (f format) matches(text string) [][]int {
	if !strings.Contains(text, f.prefix) {
		return nil
	}
	return f.pattern().FindAllStringIndex(text, -1)
}

// endsInEscape matches a text that ends in \n, in %3D or in a terminal's colour code.
// The last character of each is a letter or a digit, and yet belongs to no word.
var endsInEscape = lazy.Regexp(`(?:\\.|%[0-9A-Fa-f]{2}|\[[0-9;]*m)$`)

// startsWord tells a token from the middle of a longer word: "task-proj-…" is not the API key "sk-proj-…".
func startsWord(text string, at int) bool {
	const longestEscape = 32
	if at == 0 || !isLetterOrDigit(text[at-1]) || !isLetterOrDigit(text[at]) {
		return true
	}
	return endsInEscape().MatchString(text[max(0, at-longestEscape):at])
}

func isLetterOrDigit(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}
