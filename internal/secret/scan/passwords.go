package scan

import (
	"encoding/base64"
	"strings"

	"github.com/converge-gate/converge-gate/internal/lazy"
)

// passwordRules know a password or a token by where it stands, since its own text gives nothing away.
func passwordRules() []lineRule {
	const name = `(?i)(?:pass(?:word|wd|phrase)|(?:\b|_)(?:pass|pwd))`
	nameWords := []string{"pass", "pwd"}
	return []lineRule{
		// postgres://app:PASSWORD@host
		{rule: &rule{
			what: "a password in a URL", accepts: isPassword, Keywords: []string{"://"},
			Regex: `://[^\s/:"'<>]*:([^\s/"'\x60\\]+)@[\w\[$\{]`,
		}},
		// Docker's "auth": "BASE64", and the header Authorization: Basic BASE64
		{rule: &rule{
			what: "a user name and password in base64", accepts: isEncodedLogin, Keywords: []string{"auth"},
			Regex: `(?i)(?:auth\\?["']?\s*[:=]\s*\\?["']?|\bBasic )([a-z0-9+/]{8,}={0,2})`,
		}},
		// Authorization: Bearer TOKEN
		{rule: &rule{
			what: "a bearer token", Keywords: []string{"bearer "},
			accepts: isRandom,
			Regex:   `(?i)\bBearer ([\w.+/=~-]{24,})`,
		}},
		// environ["API_TOKEN"] = "TOKEN", --token TOKEN, and ?sig=TOKEN, which the catch-all rule of gitleaks passes over
		{rule: &rule{
			what: "a token", accepts: isRandom,
			Keywords: []string{`"] =`, `'] =`, "token ", "secret ", "-key ", "sig=", "appid="},
			Regex:    `(?i)(?:(?:token|secret|key)["']\] = |--[\w-]*(?:token|secret|api-key) |[?&](?:sig|appid)=)["']?([\w.:+/=%~-]{24,})`,
		}},
		// Mandrill's prefix also starts the names of many style classes, so it counts only near the vendor's name.
		{reach: 1024, rule: &rule{
			what: "a Mandrill key", accepts: isPassword, Keywords: []string{"mandrill", "mailchimp"},
			Regex: `["'](md-[\w-]{22})["']`,
		}},
		// password = "PASSWORD" in any file, and Password=PASSWORD; in a script or a connection string
		{rule: &rule{
			what: "a password", accepts: isChosenPassword, Keywords: nameWords,
			Regex: name + `(?:["']?\]?\s*(?::=|=>|[:=])\s*["']([^\s"']{8,})["']|=([^\s"';,()\[\].]{8,})(?:[\s"';]|$))`,
		}},
		// password: PASSWORD in a file of settings, where a value needs no quotes
		{rule: &rule{
			what: "a password", accepts: isChosenPassword, Keywords: nameWords,
			Path:  `(?i)\.(?:ya?ml|ini|cfg|cnf|conf|properties)$`,
			Regex: name + `[ \t]*[:=][ \t]*([^\s"']{8,})`,
		}},
	}
}

var (
	// variable matches what a program or a reader is to fill in, such as ${DB_PASSWORD}, {{ pw }}, %s or <password>.
	variable = lazy.Regexp(`^\$(?:[A-Z_][A-Z\d_]*|[a-z_][a-z\d_]*|[a-zA-Z]+|\d)$|\$[{(]|\{\{|\{[\w.\[\]]*\}|^<.*>$|^\[.*\]$|^%(?:[a-z]|\(\w+\)s|\w+%)$|^@\w+@$`)
	// standIn matches a text made only of the words that examples use, such as your_password or changeme.
	standIn = lazy.Regexp(`(?i)^(?:my|your|the|some|an?|db|user|name|admin|root|guest|pass|word|wd|pw|pwd|phrase|secret|token|api|access|key|` +
		`change|me|it|here|test|example|sample|dummy|fake|foo|bar|baz|redacted|postgres|mysql|123|456|[x*._-])+$`)
)

func isPlaceholder(text string) bool {
	return variable().MatchString(text) || standIn().MatchString(text)
}

func isPassword(text string) bool {
	return len(text) >= 4 && !isPlaceholder(text)
}

// isChosenPassword asks for a letter and a digit, since a variable named password as often holds a label or a field's name.
func isChosenPassword(text string) bool {
	hasLetter := strings.ToLower(text) != strings.ToUpper(text)
	isPath := strings.HasPrefix(text, "/")
	return hasLetter && strings.ContainsAny(text, "0123456789") && !isPath && isPassword(text)
}

func isEncodedLogin(text string) bool {
	login, err := base64.StdEncoding.DecodeString(text)
	_, password, _ := strings.Cut(string(login), ":")
	return err == nil && isText(string(login)) && isPassword(password)
}
