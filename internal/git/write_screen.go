package git

// Commands with which save decides which files may go. They only read.
const (
	// ListTreeEntries prints "mode type id TAB path" for each entry of the directories in Paths, in the tree in Revisions.
	ListTreeEntries Op = "list-tree-entries"
	// ListIgnored prints those of the paths in Input that an ignore rule matches. It exits with 1 if there is none.
	ListIgnored Op = "list-ignored"
)

// screenTable has the commands with which save decides which files may go.
var screenTable = map[Op]row{
	ListTreeEntries: {argv: []string{"ls-tree", "-t", "-z", "--full-tree"}, revisions: true, paths: true},
	ListIgnored:     {argv: []string{"check-ignore", "-z", "--stdin", "--no-index"}},
}
