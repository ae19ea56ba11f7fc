package git

import "github.com/converge-gate/converge-gate/internal/lazy"

// Commands that find out where and how a checkpoint is to be pushed.
const (
	// GitDir prints the git directory.
	GitDir Op = "git-dir"
	// ListSettings prints the whole config, credentials included, in the form of a reading's config question.
	ListSettings Op = "list-settings"
	// FetchURL prints the URL that Remote fetches from.
	FetchURL Op = "fetch-url"
	// PushURLs prints the URLs that a push to Remote goes to.
	PushURLs Op = "push-urls"
	// FindPrePushHook prints the path at which git would look for the pre-push hook.
	FindPrePushHook Op = "find-pre-push-hook"
)

// Commands that make a checkpoint.
const (
	// Committer prints the user's name and address, and the time, as a commit has them.
	Committer Op = "committer"
	// ListVersions prints the entries of the index, in the form of a reading's files question.
	ListVersions Op = "list-versions"
	// WriteTrees stores a tree for each run of records in Input that an empty record ends, and prints their ids.
	WriteTrees Op = "write-trees"
	// WriteCommit stores the commit in Input.
	WriteCommit Op = "write-commit"
	// SignCommit stores a signed commit. Revisions has its tree and then its parents, and Input its message.
	SignCommit Op = "sign-commit"
	// TryGPG fails if the gpg in Values would have to ask before it signs with the key in Values.
	TryGPG Op = "try-gpg"
	// KeepConfigValue gives a key a value in the repository's own config, beside the values that it
	// has. Values has the key, the value, and a pattern that matches the value alone.
	KeepConfigValue Op = "keep-config-value"
)

// Commands that reach a remote.
const (
	// ListDestination lists the refs that Remote has now.
	ListDestination Op = "list-destination"
	// ListRemote lists them as a reading does, with HEAD and with what each tag points to.
	ListRemote Op = "list-remote"
	// FetchObjects fetches the branches, the checkpoints, the pull requests or the HEAD in Revisions, and writes no ref.
	FetchObjects Op = "fetch-objects"
	// RunPrePushHook runs the hook whose path is in Values, with the remote's name and URL that follow, and with Input.
	RunPrePushHook Op = "run-pre-push-hook"
	// PushLFS uploads the Git LFS objects whose ids are in Revisions.
	PushLFS Op = "push-lfs"
	// PushCheckpoints pushes each OBJECT:REF in Revisions to the remote of that name. It runs no hook.
	PushCheckpoints Op = "push-checkpoints"
	// PushCheckpointsToURL is PushCheckpoints where Remote is a URL.
	PushCheckpointsToURL Op = "push-checkpoints-to-url"
)

var (
	push = []string{"push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no"}
	// toCheckpoint is all that can be pushed. It cannot force, delete, or name a tag or another branch.
	toCheckpoint = lazy.Regexp(`^[0-9a-f]{40,64}:refs/(checkpoints/|heads/checkpoint[/-])[a-z0-9/-]+$`)
)

// checkpointTable has the commands with which save makes and pushes checkpoints.
var checkpointTable = map[Op]row{
	GitDir: {argv: []string{"rev-parse", "--absolute-git-dir"}},
	// The parser knows that the list is whole by this setting, which comes last.
	ListSettings:    {argv: []string{"config", "-z", "--show-scope", "--list"}, config: with(setting{"convergeGate.end", "true"})},
	FetchURL:        {argv: []string{"remote", "get-url"}, remote: true},
	PushURLs:        {argv: []string{"remote", "get-url", "--push", "--all"}, remote: true},
	FindPrePushHook: {argv: []string{"rev-parse", "--git-path", "hooks/pre-push"}, hooks: true},

	Committer:    {argv: []string{"var", "GIT_COMMITTER_IDENT"}},
	ListVersions: {argv: []string{"ls-files", "--stage", "-v", "-z"}},
	WriteTrees:   {argv: []string{"mktree", "-z", "--batch", "--missing"}},
	WriteCommit:  {argv: []string{"hash-object", "-w", "-t", "commit", "--stdin"}},
	SignCommit: {
		argv: []string{"commit-tree", "--gpg-sign"}, revisions: true, parents: true, filters: true,
		config: with(setting{"i18n.commitEncoding", "UTF-8"}),
	},
	TryGPG: {
		argv: []string{"converge-gate-try-gpg", "--", "{}", "{}"}, filters: true,
		config: shellAlias("converge-gate-try-gpg", `"$1" --batch --pinentry-mode error --detach-sign --local-user "$2"`),
	},
	KeepConfigValue: {argv: []string{"config", "--local", "--replace-all", "--", "{}", "{}", "{}"}},

	ListDestination: {argv: []string{"ls-remote", "--refs"}, remote: true, network: true},
	ListRemote:      {argv: []string{"ls-remote", "--symref"}, remote: true, network: true},
	FetchObjects: {
		argv:   []string{"fetch", "--quiet", "--refmap=", "--no-write-fetch-head", "--no-tags", "--no-prune", "--recurse-submodules=no"},
		remote: true, revisions: true, only: lazy.Regexp(`^(HEAD|refs/(heads|checkpoints|pull|merge-requests)/[^:]+)$`), network: true,
	},
	// Git would tell the hook only the id of a checkpoint, and "git hook run" takes no input before git 2.40.
	RunPrePushHook: {
		argv: []string{"converge-gate-pre-push", "--", "{}", "{}", "{}"}, network: true, hooks: true,
		config: shellAlias("converge-gate-pre-push", `"$@" >&2`),
	},
	PushLFS:              {argv: []string{"lfs", "push", "--object-id"}, remote: true, revisions: true, network: true},
	PushCheckpoints:      {argv: push, remote: true, revisions: true, only: toCheckpoint, network: true, config: notAMirror},
	PushCheckpointsToURL: {argv: push, remote: true, revisions: true, only: toCheckpoint, network: true},
}

// shellAlias has git run a script with the shell, the directory and the PATH that it gives a hook,
// on Windows too. The script's arguments are the row's values.
func shellAlias(name, script string) func(Call) []setting {
	return with(setting{"alias." + name, "!run() { shift; " + script + "; }; run"})
}

// notAMirror lets a push name its refs, which git refuses for a remote that is set up as a mirror.
func notAMirror(call Call) []setting {
	return []setting{{"remote." + call.Remote + ".mirror", "false"}}
}
