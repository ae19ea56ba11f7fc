package verdict

// A Tag distinguishes reasons that have the same code, so that a program need not inspect their messages.
// Later versions may add tags.
type Tag string

// The tags.
const (
	// MainIgnored marks ignored content of the main working tree.
	MainIgnored Tag = "main-ignored"
	// Precious marks content that matches a precious glob.
	Precious Tag = "precious"
	// Irreplaceable marks ignored content that is on the built-in list of what is
	// never disposable, such as keys, databases and .env files.
	Irreplaceable Tag = "irreplaceable"
	// MainIrreplaceable is [Irreplaceable] for content in the main working tree.
	MainIrreplaceable Tag = "main-irreplaceable"
	// MountPoint marks a mount point inside a linked worktree.
	MountPoint Tag = "mount-point"
	// Trash marks a reason about an entry of the trash.
	Trash Tag = "trash"
	// ConfigFile marks a change to the gate's own config file.
	ConfigFile Tag = "config-file"
	// NoRepository marks a directory with no .git in it or above it, not even a broken one.
	NoRepository Tag = "no-repository"
	// NoUsableGit marks a git that is missing or too old.
	NoUsableGit Tag = "no-usable-git"
)
