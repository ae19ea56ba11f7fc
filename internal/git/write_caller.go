package git

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/lazy"
)

// ListIgnoredByCaller is [ListIgnored] under the ignore file that the caller's environment names.
// No other command sees that config, so that it cannot hide a file from a reading.
const ListIgnoredByCaller Op = "list-ignored-by-caller"

var callerTable = map[Op]row{
	ListIgnoredByCaller: {argv: screenTable[ListIgnored].argv, config: func(Call) []setting { return callersIgnoreSettings() }},
}

// CallerMayIgnore reports whether the environment has config by which the caller's own git may ignore more files.
func CallerMayIgnore() bool { return len(callersIgnoreSettings()) > 0 }

// callersIgnoreSettings returns the settings in the environment that name an ignore file, or a config file that may name one.
func callersIgnoreSettings() []setting {
	var all []setting
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // git itself fails on anything but a number
	for i := range min(count, len(os.Environ())) {
		n := strconv.Itoa(i)
		all = append(all, setting{os.Getenv("GIT_CONFIG_KEY_" + n), os.Getenv("GIT_CONFIG_VALUE_" + n)})
	}
	all = append(all, readParameters(os.Getenv("GIT_CONFIG_PARAMETERS"))...)
	return slices.DeleteFunc(all, func(s setting) bool { return !namesIgnoreFile().MatchString(s[0]) })
}

var namesIgnoreFile = lazy.Regexp(`(?i)^(core\.excludesfile|include\.path|includeif\..*\.path)$`)

// quotedWord matches a word as git quotes it for a shell, such as 'it'\”s'.
const quotedWord = `'([^']*(?:'\\['!]'[^']*)*)'`

var (
	parameter = lazy.Regexp(quotedWord + `(?:=` + quotedWord + `)?`)
	unquote   = strings.NewReplacer(`'\''`, `'`, `'\!'`, `!`)
)

// readParameters reads what git -c passes to the programs that it starts: 'key'='value' or 'key=value', with spaces between them.
func readParameters(text string) []setting {
	var all []setting
	for _, match := range parameter().FindAllStringSubmatch(text, -1) {
		key, value := unquote.Replace(match[1]), unquote.Replace(match[2])
		if value == "" {
			key, value, _ = strings.Cut(key, "=")
		}
		all = append(all, setting{key, value})
	}
	return all
}
