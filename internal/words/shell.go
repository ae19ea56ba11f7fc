package words

import (
	"fmt"
	"strings"

	"github.com/converge-gate/converge-gate/internal/lazy"
)

var bareWord = lazy.Regexp(`^[A-Za-z0-9_@%+:,./-][A-Za-z0-9_@%+=:,./-]*$`)

// inQuotes escapes text for use between single quotes. It also splits "##[" with an empty pair of quotes,
// which the shell ignores, because a CI runner would take "##[" in its log for a command.
var inQuotes = strings.NewReplacer("'", `'\''`, "##[", "##''[")

// Command joins arguments into a line that a POSIX shell splits back into
// exactly those arguments.
func Command(args ...string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = shellWord(arg)
	}
	return strings.Join(quoted, " ")
}

// shellWord quotes one argument for a shell. It writes unprintable bytes as escapes for printf, so that
// the command stays one visible line and survives being copied from a terminal or a web page.
func shellWord(s string) string {
	if bareWord().MatchString(s) {
		return s
	}
	if Printable(s) {
		return "'" + inQuotes.Replace(s) + "'"
	}
	// Command substitution drops trailing newlines; only $'…' can keep them.
	body := strings.TrimRight(s, "\n")
	var b strings.Builder
	b.WriteString(`"$(printf '`)
	for _, c := range []byte(body) {
		if c < ' ' || c > '~' || strings.IndexByte(`'\%-#`, c) >= 0 {
			fmt.Fprintf(&b, `\%03o`, c)
		} else {
			b.WriteByte(c)
		}
	}
	b.WriteString(`')"`)
	b.WriteString(strings.Repeat(`$'\n'`, len(s)-len(body)))
	return b.String()
}
