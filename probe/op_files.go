package probe

// Questions for the file system and the machine.
const (
	// Resolve gives the kind and real path of each path in Input. It follows the
	// last component only if that is "." or "..".
	Resolve Op = "resolve"
	// Kinds gives the kind of each path in Input, taken relative to Path.
	Kinds Op = "kinds"
	// Stats gives the kind of each path in Input, taken relative to Path, and a file's mode and size.
	Stats Op = "stats"
	// Changed gives, for each path in Input, taken relative to Path, when it or anything
	// under it last changed, in Unix nanoseconds.
	Changed Op = "changed"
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
	// Args may name the index, whose record of a large file's size then saves reading it.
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
	// Identity gives the identity on disk of what each path in Input leads to, and
	// of each directory above that.
	Identity Op = "identity"
	// Explore lists the directories in Input, relative to Path, as far down as Args say.
	Explore Op = "explore"
	// Spares tests whether each file in Input is a copy, is compiled, or ignores itself.
	Spares Op = "spares"
	// Mounts lists the mount points under Path.
	Mounts Op = "mounts"
)

// Questions about the files of a git directory.
const (
	// Modified gives the time of the file at Path.
	Modified Op = "modified"
	// LastWrites says when and how each ref in Input last moved, in the git directory at Path.
	LastWrites Op = "last-writes"
	// Fingerprints sums up the state of each git directory in Input. Args only numbers the look.
	Fingerprints Op = "fingerprints"
	// PrePush says whether the hook at Path calls git-lfs.
	PrePush Op = "pre-push"
)

// Questions of a search for repositories.
const (
	// Repositories is [Walk] with only what may be a repository: each directory that
	// has a .git, and each one named objects. Args may hold "enter".
	Repositories Op = "repositories"
	// Reading gives in brief what a reading of the repository at Path found. Args are
	// the command, and the directory that would be wiped if there is one. Input names
	// the sites. Only a search can answer it: a [Runner] refuses.
	Reading Op = "reading"
)

// Questions of a clean-up.
const (
	// Links says which of the directories in Input a symlink under Path leads into
	// or through. It does not search the directories in Args.
	Links Op = "links"
	// Mentions says which of the directories in Input the file at Path, or a file
	// in the directory at Path, lies in, leads into, or names in its text.
	Mentions Op = "mentions"
	// Trash gives the journal of the entry of the trash at Path, and what is in that entry.
	Trash Op = "trash"
)

// fileTable holds the questions that need no process.
var fileTable = map[Op]fileOp{
	Resolve:   resolve,
	Kinds:     kinds,
	Entries:   entries,
	Read:      read,
	Walk:      walk,
	Index:     index,
	Frontier:  frontier,
	Same:      same,
	Blobs:     blobs,
	Measure:   measure,
	Settings:  settings,
	Lock:      lock,
	Processes: processes,
	Alive:     alive,
	Clock:     clock,
	Identity:  identities,
	Explore:   explore,
	Spares:    spares,
	Mounts:    mounts,
	Stats:     stats,
	Changed:   changed,

	Modified:     modified,
	LastWrites:   lastWrites,
	Fingerprints: fingerprints,
	PrePush:      prePush,

	Repositories: repositories,
	Reading:      refuseReading,
	Links:        links,
	Mentions:     mentions,
	Trash:        trashEntry,
}
