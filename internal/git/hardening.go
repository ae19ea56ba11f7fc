package git

// This file has every setting by which the gate keeps a repository's config, or the user's,
// from making git lie, run a program, or write where it should not.

// A safeguard is some environment variables and config settings with one purpose.
type safeguard struct {
	variables []string
	config    []setting
}

func (p *process) apply(safeguards ...safeguard) {
	for _, s := range safeguards {
		p.variables = append(p.variables, s.variables...)
		p.config = append(p.config, s.config...)
	}
}

// always applies to every command, whether it reads or writes.
var always = safeguard{
	variables: []string{
		"LC_ALL=C",                 // the gate recognises some of git's messages
		"GIT_FLUSH=0",              // one write for each buffer rather than each line
		"GIT_OPTIONAL_LOCKS=0",     // git status would rewrite the index
		"GIT_NO_REPLACE_OBJECTS=1", // a replace ref shows other content than a push would send
		"GIT_GRAFT_FILE=",          // a graft fakes ancestry
		"GIT_REF_PARANOIA=1",       // a broken ref is an error, not an absence

		"GIT_TRACE2=0", "GIT_TRACE2_EVENT=0", "GIT_TRACE2_PERF=0", // the config can make these write files
	},
	config: []setting{
		{"core.useReplaceRefs", "false"},        // in some versions of git, "true" outranks GIT_NO_REPLACE_OBJECTS
		{"core.fsmonitor", ""},                  // it names a program, and up to git 2.35 even "false" is run as one
		{"core.untrackedCache", "false"},        // a stale cache hides new files
		{"core.trustctime", "true"},             // an edit can keep a file's size and mtime
		{"core.checkStat", "default"},           // "minimal" misses such an edit too
		{"core.ignoreStat", "false"},            // it marks files as assume-unchanged
		{"core.splitIndex", "false"},            // a scratch index would leave its shared part in the repository
		{"core.safecrlf", "false"},              // it would warn about a file with mixed line ends, or refuse it
		{"core.warnAmbiguousRefs", "false"},     // a reading takes any unknown warning for a failure
		{"advice.sparseIndexExpanded", "false"}, // the same
		{"advice.graftFileDeprecated", "false"}, // the same
		{"i18n.logOutputEncoding", "UTF-8"},     // git log could otherwise print UTF-16
		{"log.follow", "false"},                 // git log would list other paths than the one given
		{"gc.auto", "0"},                        // it may prune worktrees and objects
		{"maintenance.auto", "false"},           // the same

		{"sparse.expectFilesOutsideOfPatterns", "false"}, // "true" hides edits outside a sparse checkout
	},
}

// noHooks applies to every command but those that find and run the pre-push hook, which is the user's own guard.
var noHooks = safeguard{config: []setting{{"core.hooksPath", noFile}}}

// noNetwork applies to every command that is not meant to reach a remote.
var noNetwork = safeguard{variables: []string{
	"GIT_NO_LAZY_FETCH=1", // a partial clone would fetch a missing object
	"GIT_ALLOW_PROTOCOL=", // the same, for versions that lack the variable above
}}

// noPrompts applies unless a person is there to answer.
var noPrompts = safeguard{
	variables: []string{
		"GIT_TERMINAL_PROMPT=0",
		"GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never", // with no terminal, these would open a dialog
	},
	config: []setting{{"credential.interactive", "false"}},
}

// listingOnly follows noNetwork, and lets a reading list the refs of a remote.
var listingOnly = safeguard{
	variables: []string{
		"GIT_ALLOW_PROTOCOL=file:git:http:https:ssh", // ext:: and remote helpers are programs
		"GIT_PROXY_COMMAND=",                         // so is core.gitProxy
	},
	config: []setting{{"http.saveCookies", "false"}}, // it writes a file
}

// noCommitGraph applies to the commands of write_table.go: a stale commit-graph would hide that
// a commit is missing. A reading goes without it, since the graph makes it fast on a long history.
var noCommitGraph = safeguard{config: []setting{{"core.commitGraph", "false"}}}

// exactCase keeps git from taking File and file for one name. A config that was carried over
// from another system would otherwise hide an untracked File beside a tracked file.
var exactCase = safeguard{config: []setting{{"core.ignoreCase", "false"}}}

// notSparse keeps a worktree's sparse checkout from applying to a scratch index.
var notSparse = safeguard{config: []setting{{"core.sparseCheckout", "false"}, {"index.sparse", "false"}}}

// ownConfigOnly applies in the gate's scratch repositories, where nobody's config or attributes should count.
var ownConfigOnly = safeguard{
	variables: []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + noFile, "GIT_ATTR_NOSYSTEM=1"},
	config: []setting{
		{"core.ignoreCase", "false"}, {"core.precomposeUnicode", "false"}, // names stay the bytes that they are
		{"core.bigFileThreshold", "32m"}, // larger files are streamed, so a size limit is met early
	},
}
