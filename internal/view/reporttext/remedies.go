package reporttext

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

// A SaveCommand is the remedies of several holdings, joined into one command. These two remedies,
//
//	converge-gate save --yes -C /src/app --strict files:.
//	converge-gate save --yes -C /src/app --strict refs/heads/login
//
// have the dir /src/app, the flag --strict and two names. Every field is quoted for a shell.
type SaveCommand struct {
	dir          string
	flags, names []string
}

// JoinRemedies returns the fewest commands that save the holdings. That is one, unless some
// holding needs a flag that the others do not, such as --deep.
func JoinRemedies(holdings []report.Holding) []SaveCommand {
	var all []SaveCommand
	for _, h := range holdings {
		c, ok := parseRemedy(h.Remedy)
		if !ok {
			continue
		}
		i := slices.IndexFunc(all, func(other SaveCommand) bool { return other.dir == c.dir && slices.Equal(other.flags, c.flags) })
		if i < 0 {
			all = append(all, c)
		} else {
			all[i].names = append(all[i].names, c.names...)
		}
	}
	return all
}

// parseRemedy takes apart a command that finding.SaveCommand spelled for one holding.
func parseRemedy(remedy string) (SaveCommand, bool) {
	rest, ok := strings.CutPrefix(remedy, "converge-gate save --yes -C ")
	args := shellWords(rest)
	if !ok || len(args) < 2 {
		return SaveCommand{}, false
	}
	last := len(args) - 1
	flags := args[1:last]
	if len(flags) > 0 && flags[len(flags)-1] == "--" {
		flags = flags[:len(flags)-1]
	}
	return SaveCommand{dir: args[0], flags: flags, names: args[last:]}, true
}

// shellWords splits what [words.Command] joined, and leaves each word quoted. There, a space that
// is part of a word always lies between single quotes.
func shellWords(command string) []string {
	var all []string
	start, quoted := 0, false
	for i := 0; i < len(command); i++ {
		switch c := command[i]; {
		case c == '\'':
			quoted = !quoted
		case c == '\\' && !quoted:
			i++ // as in 'it'\''s'
		case c == ' ' && !quoted:
			all = append(all, command[start:i])
			start = i + 1
		}
	}
	return append(all, command[start:])
}

// Asking returns the command for a person, to whom save shows its plan before it pushes.
func (c SaveCommand) Asking() string { return c.spell("-C", c.dir) }

// Unattended returns the command that pushes without asking.
func (c SaveCommand) Unattended() string { return c.spell("--yes", "-C", c.dir) }

// ForWorktree returns the unattended command for whatever the worktree at dir holds when the command runs.
func (c SaveCommand) ForWorktree(dir string) string {
	c.names = nil
	return c.spell("--yes", "--worktree", "-C", words.Command(dir))
}

func (c SaveCommand) spell(first ...string) string {
	args := slices.Concat([]string{"converge-gate", "save"}, first, c.flags)
	looksLikeFlag := func(name string) bool { return strings.HasPrefix(strings.TrimPrefix(name, "'"), "-") }
	if slices.ContainsFunc(c.names, looksLikeFlag) || slices.ContainsFunc(c.names, isEscaped) {
		args = append(args, "--")
	}
	return strings.Join(append(args, c.names...), " ")
}

// isEscaped reports whether a word is written for printf, which hides its first character.
func isEscaped(word string) bool { return strings.HasPrefix(word, `"`) }

// SaveCommands returns what a person can run to save the work that blocks, which is nearly always one command.
func (v View) SaveCommands() []string {
	var commands []string
	for _, c := range JoinRemedies(v.ToSave) {
		// Check reads what a plain save does, so no names are needed. The other commands read only some worktrees.
		if v.Command == report.CheckCommand {
			c.names = nil
		}
		commands = append(commands, c.Asking())
	}
	return commands
}
