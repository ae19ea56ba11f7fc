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
	// Read returns one of git's own small files. For FETCH_HEAD, Args may name branches: most lines
	// about the others are then left out.
	Read Op = "read"
	// Walk lists everything under Path, down to directories that have a .git.
	Walk Op = "walk"
	// Index lists the submodules, the flagged entries and one file for each directory in the
	// index file at Path. For a split or sparse index it answers "ask git": use [Files].
	Index Op = "index"
	// Frontier looks inside the directories in Input, relative to Path, and lists
	// every .git and every directory that is not itself in Input.
	Frontier Op = "frontier"
	// Blobs compares a file with a blob, for each "id path" in Input. Args may name the index file:
	// a large file whose size differs from the one recorded there is then not read. If "times" follows,
	// the answer tells apart the files whose size and time are as recorded.
	Blobs Op = "blobs"
	// Measure gives the size and last change of each directory in Input. It leaves out the directories in Args.
	Measure Op = "measure"
	// Settings reads the gate's config file at Path.
	Settings Op = "settings"
	// Lock tries the advisory lock at Path, once.
	Lock Op = "lock"
	// Processes lists other processes that work in a directory in Input. If Args is "parents", that includes the gate's own parents.
	Processes Op = "processes"
	// Alive says whether the process id in Args exists.
	Alive Op = "alive"
	// Clock tells the time.
	Clock Op = "clock"
	// Identity gives the device and inode of what each path in Input leads to, and of each
	// directory above that. They show whether two spellings name the same directory.
	Identity Op = "identity"
	// Explore lists the directories in Input, relative to Path, as far down as Args say.
	Explore Op = "explore"
	// Spares tests whether each file in Input can be spared: whether it is a copy of another
	// file, a compiler's output, or a .gitignore that ignores itself.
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
	// Fingerprints gives a digest of the index and the refs of each git directory in Input.
	// Args is a number that only tells one asking from the next.
	Fingerprints Op = "fingerprints"
	// RefFiles gives a digest of the files that have the shared refs of the git directory at Path, unless there are many.
	RefFiles Op = "ref-files"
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
	// the worktrees. Only a recursive run, which makes that reading, can answer it.
	Reading Op = "reading"
)

// Questions of a clean-up.
const (
	// Links says which of the directories in Input a symlink under Path leads into
	// or through. It does not search the directories in Args.
	Links Op = "links"
	// Mentions says which of the directories in Input a file, such as a hook, depends on: the file
	// is inside it, is a symlink into it, or has its path in its text. Path is the file, or a directory of files.
	Mentions Op = "mentions"
	// Fates sums up what clean would do with the files of a disposable directory. Path is the worktree, and Args are
	// the directory's path from there and then "dependencies" or "output". It leaves out the paths in Input.
	Fates Op = "fates"
	// Trash gives the journal of the entry of the trash at Path, and what is in that entry.
	Trash Op = "trash"
)
