package configfile

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const backslashHint = `write a Windows path in single quotes, or with / or \\`

// slips are what people type or paste, for which the library's message names only a byte.
var slips = []struct {
	line *regexp.Regexp
	hint string
}{
	{regexp.MustCompile(`[“”‘’]`), "use straight quotes"},
	{regexp.MustCompile(`[\x{A0}\x{200B}\x{202F}\x{FEFF}]`), "the line has a no-break or zero-width space: use a plain one"},
	{regexp.MustCompile(`\x00`), "save the file as UTF-8"},
	{regexp.MustCompile("^\\s*```"), "remove the Markdown fence"},
	{regexp.MustCompile(`\\`), backslashHint},
	{regexp.MustCompile(`^\s*\w+\s*:`), `write key = ["value"]`},
	{regexp.MustCompile(`^[^"']*=[\s\[]*[^\s\["'{]`), "put each value in quotes"},
}

func checkSyntax(data []byte) error {
	var document map[string]any // the library's own shape for a document that is only checked
	err := toml.Unmarshal(data, &document)
	var syntax *toml.DecodeError
	if !errors.As(err, &syntax) {
		return err
	}
	line, _ := syntax.Position()
	message := fmt.Sprintf("line %d: %s", line, strings.TrimPrefix(syntax.Error(), "toml: "))
	lines := strings.Split(string(data), "\n")
	for _, slip := range slips {
		if line >= 1 && line <= len(lines) && slip.line.MatchString(lines[line-1]) {
			return errors.New(message + ": " + slip.hint)
		}
	}
	return errors.New(message)
}
