package git

import "regexp"

// Commands by which restore reads a rescue.
const (
	// ListTop prints "mode type id", a tab and the name for each entry at the top of the tree in Revisions.
	ListTop Op = "list-top"
	// ListAll is ListTop for the entries at every depth, directories included.
	ListAll Op = "list-all"
	// CheckConnected fails if an object is missing that the ids in Input reach and no ref does.
	CheckConnected Op = "check-connected"
	// SetConfigValue sets the key in Values to the value that follows it, in the repository's own config.
	SetConfigValue Op = "set-config-value"
	// SetSymbolicRef makes the first ref in Values name the second.
	SetSymbolicRef Op = "set-symbolic-ref"
	// FetchBranches fetches the branches of Remote into the tracking refs that the refspec in Revisions names.
	FetchBranches Op = "fetch-branches"
)

// rescueTable has the commands that only the reader of a rescue runs.
var rescueTable = map[Op]row{
	ListTop:        {argv: []string{"ls-tree", "-z"}, revisions: true},
	ListAll:        {argv: []string{"ls-tree", "-r", "-t", "-z", "--full-tree"}, revisions: true},
	CheckConnected: {argv: []string{"rev-list", "--objects", "--quiet", "--missing=allow-promisor", "--stdin", "--not", "--all"}},
	SetConfigValue: {argv: []string{"config", "--local", "--replace-all", "--", "{}", "{}"}},
	SetSymbolicRef: {argv: []string{"symbolic-ref", "--", "{}", "{}"}},
	FetchBranches: {
		// A remote that is itself shallow has history that ends early, and git has to record where.
		argv:   []string{"fetch", "--quiet", "--refmap=", "--no-tags", "--no-prune", "--recurse-submodules=no", "--update-shallow"},
		remote: true, revisions: true, only: regexp.MustCompile(`^\+refs/heads/\*:refs/remotes/[^:*]+/\*$`), network: true,
	},
}
