package probe

// An Op names one entry in the closed table of read-only questions.
type Op string

// Questions for git. All but Version take GitDir and Path.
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
	// History lists the range in Input, children before parents.
	History Op = "history"
	// Landings lists what the range in Input wrote to the paths in Args, the newest first.
	Landings Op = "landings"
	// Since lists every commit from the Unix time in Args on.
	Since Op = "since"
	// Describe gives the time, committer and subject of each commit in Input.
	Describe Op = "describe"
	// Writes lists what each commit in Input wrote.
	Writes Op = "writes"
	// Carries reads the blobs in Input, one a line. Those that stand alone are
	// numbered from 0. For each pair of such numbers that follows on a line, it
	// says whether that line's blob already has the change from one to the other.
	Carries Op = "carries"
	// Reflog lists the reflogs of the refs in Input.
	Reflog Op = "reflog"
	// Remote lists the refs of the remote in Args. It alone uses the network.
	Remote Op = "remote"
	// CommittedSettings reads the gate's config file from the blob that Input names.
	CommittedSettings Op = "committed-settings"
)

// Questions for the file system and the machine.
const (
	// Resolve gives the kind and real path of each path in Input. It follows the
	// last component only if that is "." or "..".
	Resolve Op = "resolve"
	// Kinds gives the kind of each path in Input, taken relative to Path.
	Kinds Op = "kinds"
	// Entries lists the directory at Path, with kinds and times.
	Entries Op = "entries"
	// Read returns one of git's own small files.
	Read Op = "read"
	// Walk lists everything under Path, down to directories that have a .git.
	Walk Op = "walk"
	// Index abridges the index file at Path, if its format is plain.
	Index Op = "index"
	// Frontier looks inside the directories in Input, relative to Path, and lists
	// every .git and every directory that is not itself in Input.
	Frontier Op = "frontier"
	// Same compares the files in Input under Path and under the directory in Args,
	// up to the first pair that differs.
	Same Op = "same"
	// Blobs compares each file in Input with the object id before it.
	Blobs Op = "blobs"
	// Measure gives the size and last change of each directory in Input.
	Measure Op = "measure"
	// Settings reads the gate's config file at Path.
	Settings Op = "settings"
	// Lock tries the advisory lock at Path, once.
	Lock Op = "lock"
	// Processes lists other processes that work in a directory in Input.
	Processes Op = "processes"
	// Alive says whether the process id in Args exists.
	Alive Op = "alive"
	// Clock tells the time.
	Clock Op = "clock"
)

// Git reports whether git answers the question.
func (op Op) Git() bool {
	_, ok := gitTable[op]
	return ok
}
