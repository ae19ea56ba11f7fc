package configfile

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/words"
)

const backslashHint = `write a Windows path in single quotes, or with / or \\`

// slips are what people type or paste, for which the library's message names only a byte.
var slips = []struct {
	line func() *regexp.Regexp
	hint string
}{
	{lazy.Regexp(`[“”‘’]`), "use straight quotes"},
	{lazy.Regexp(`[\x{A0}\x{200B}\x{202F}\x{FEFF}]`), "the line has a no-break or zero-width space: use a plain one"},
	{lazy.Regexp(`\x00`), "save the file as UTF-8"},
	{lazy.Regexp("^\\s*```"), "remove the Markdown fence"},
	{lazy.Regexp(`\\`), backslashHint},
	{lazy.Regexp(`^\s*\w+\s*:`), `write key = ["value"]`},
	{lazy.Regexp(`^[^"']*=[\s\[]*[^\s\["'{]`), "put each value in quotes"},
}

// explain words the library's error for the person who wrote the file.
func explain(err error, text string) error {
	var mistake *toml.DecodeError
	if !errors.As(err, &mistake) {
		return err
	}
	line, _ := mistake.Position()
	message := fmt.Sprintf("line %d: %s", line, strings.TrimPrefix(mistake.Error(), "toml: "))
	lines := strings.Split(text, "\n")
	for _, slip := range slips {
		if line >= 1 && line <= len(lines) && slip.line().MatchString(lines[line-1]) {
			return errors.New(message + ": " + slip.hint)
		}
	}
	return errors.New(message)
}

func unknownKey(line int, name string, valid []string) error {
	return fmt.Errorf("line %d: unknown key %q: the nearest valid one is %q, of %s", line, name, words.Nearest(name, valid), strings.Join(valid, ", "))
}
