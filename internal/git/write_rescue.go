package git

import "github.com/converge-gate/converge-gate/internal/lazy"

// Commands by which restore reads a rescue.
const (
	// CheckConnected fails if an object is missing that the ids in Input reach and no ref does.
	CheckConnected Op = "check-connected"
	// SetConfigValue sets the key in Values to the value that follows it, in the repository's own config.
	SetConfigValue Op = "set-config-value"
	// FetchBranches fetches the branches of Remote into the tracking refs that the refspec in Revisions names.
	FetchBranches Op = "fetch-branches"
)

// rescueTable has the commands that only the reader of a rescue runs.
var rescueTable = map[Op]row{
	CheckConnected: {argv: []string{"rev-list", "--objects", "--quiet", "--missing=allow-promisor", "--stdin", "--not", "--all"}},
	SetConfigValue: {argv: []string{"config", "--local", "--replace-all", "--", "{}", "{}"}},
	FetchBranches: {
		// A remote that is itself shallow has history that ends early, and git has to record where.
		argv:   []string{"fetch", "--quiet", "--refmap=", "--no-tags", "--no-prune", "--recurse-submodules=no", "--update-shallow"},
		remote: true, revisions: true, only: lazy.Regexp(`^\+refs/heads/\*:refs/remotes/[^:*]+/\*$`), network: true,
	},
}
