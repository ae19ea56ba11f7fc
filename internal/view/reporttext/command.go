package reporttext

import "strings"

// Subcommand returns a git command line without the options that come before its
// subcommand, which only repeat the site: "git log --format=%H".
func Subcommand(argv []string) string {
	args := argv[min(1, len(argv)):]
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		if (args[0] == "-c" || args[0] == "-C") && len(args) > 1 {
			args = args[1:] // its value is a word of its own
		}
		args = args[1:]
	}
	return strings.Join(append([]string{"git"}, args...), " ")
}
