package checkpoint

import "strings"

const branchPrefix = "refs/heads/"

// Short returns the name under which a list of a remote's branches and checkpoints has a ref: "login"
// for refs/heads/login, and the full name for a ref under [Prefix]. It reports false for any other ref.
func Short(ref string) (string, bool) {
	if strings.HasPrefix(ref, Prefix) {
		return ref, true
	}
	return strings.CutPrefix(ref, branchPrefix)
}

// Full is the reverse of [Short].
func Full(short string) string {
	if strings.HasPrefix(short, Prefix) {
		return short
	}
	return branchPrefix + short
}
