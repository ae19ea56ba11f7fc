package probe

// An Op names a kind of question. The ops in this package are all that there are, and each only reads.
type Op string

// Questions for git. All but Version take GitDir and Path. A range is given in Input as one
// commit id a line, with "^" before each commit to leave out, as git rev-list --stdin takes it.
const (
	// Version asks for git's version.
	Version Op = "version"
	// Config lists the few settings that the rules need, redacted.
	Config Op = "config"
	// Refs lists the refs under the prefixes in Args, or all of them.
	Refs Op = "refs"
	// Objects resolves each line of Input to an object id and type.
	Objects Op = "objects"
	// Branch names the branch that HEAD is on.
	Branch Op = "branch"
	// Status lists modified, staged, untracked and ignored paths.
	Status Op = "status"
	// Staged is Status with only what differs between HEAD and the index.
	Staged Op = "staged"
	// Files lists the whole index with its flags.
	Files Op = "files"
	// Recheck compares the index entries in Input with their files, trusting
	// neither flags nor stat data.
	Recheck Op = "recheck"
	// Attributes names the filter, if any, of each path in Input.
	Attributes Op = "attributes"
	// Ignores repeats those paths in Input that an ignore rule matches.
	Ignores Op = "ignores"
	// Commits lists the range in Input with times, parents and its boundary.
	Commits Op = "commits"
	// Count counts the commits of the range in Input.
	Count Op = "count"
	// Unfetched counts the commits that those in Input reach, and that no remote-tracking ref does.
	Unfetched Op = "unfetched"
	// Horizon goes up to 1,000 commits back from the one in Input, but not past the time in Args. It gives how many
	// it met, and the last one's time.
	Horizon Op = "horizon"
	// History lists the range in Input, children before parents.
	History Op = "history"
	// Changes lists what the range in Input wrote to the paths in Args, the newest first,
	// with each commit's time and the version that each write replaced.
	Changes Op = "changes"
	// Renames lists the paths that git takes for renamed between each "commit parent" in Input.
	Renames Op = "renames"
	// MergeBase names a commit that all those in Args reach, if there is one.
	MergeBase Op = "merge-base"
	// Merge has git merge files in a scratch repository. Input lists blobs, which are numbered from 0.
	// Each item of Args is "base ours theirs expected", and is answered with a word on how that merge ended.
	Merge Op = "merge"
	// Untouched takes the blobs in Input in threes: a base, an edit of it, and a later
	// version. It says of each whether the later version has no trace of the edit.
	Untouched Op = "untouched"
	// Trees finds, in the range in Input and its boundary, a commit for each of the trees in Args.
	Trees Op = "trees"
	// Taggers gives the time and the tagger of each annotated tag in Input.
	Taggers Op = "taggers"
	// Pointers names the LFS object, if any, that each blob in Input points to.
	Pointers Op = "pointers"
	// Sizes gives the size in bytes of each object in Input.
	Sizes Op = "sizes"
	// Since lists every commit from the Unix time in Args on.
	Since Op = "since"
	// Describe gives the time, committer and subject of each commit in Input.
	Describe Op = "describe"
	// Writes lists what each commit in Input wrote.
	Writes Op = "writes"
	// Parents gives the time and the parents of each commit in Input.
	Parents Op = "parents"
	// Versions gives the mode and object that each path in Input has in the commit in Args.
	Versions Op = "versions"
	// Earlier resolves the REF@{N} in Args, which can name the value before a reflog's oldest entry.
	Earlier Op = "earlier"
	// Pinned names a commit in the history of the one in Input that moved a submodule
	// to or from a commit. Args are that commit and the submodule's path.
	Pinned Op = "pinned"
	// Reflog lists the reflogs of the refs in Input.
	Reflog Op = "reflog"
	// Remote lists the refs of the remote in Args. It uses the network.
	Remote Op = "remote"
	// PushRemote is Remote at one of the remote's push URLs, whose number is Input. No other question uses the network.
	PushRemote Op = "push-remote"
	// CommittedSettings reads the gate's config file from the blob that Input names.
	CommittedSettings Op = "committed-settings"
)

// Git reports whether git answers the question, rather than the file system.
func (op Op) Git() bool {
	switch op {
	case Version, Config, Refs, Objects, Branch, Status, Staged, Files, Recheck, Attributes, Ignores, Commits, Count, Unfetched,
		Horizon, History, Changes, Renames, MergeBase, Merge, Untouched, Trees, Taggers, Pointers, Since, Describe, Writes,
		Carries, Parents, Versions, Sizes, Earlier, Mainline, Pinned, Reflog, Remote, PushRemote, CommittedSettings, Landings:
		return true
	}
	return false
}
