package reporttext

import "strings"

// Subcommand shortens a git command line by dropping the options before the subcommand: "git -C /src/app
// log --format=%H" becomes "git log --format=%H".
func Subcommand(argv []string) string {
	args := argv[min(1, len(argv)):]
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		if (args[0] == "-c" || args[0] == "-C") && len(args) > 1 {
			args = args[1:] // skip the option's value too
		}
		args = args[1:]
	}
	return strings.Join(append([]string{"git"}, args...), " ")
}
