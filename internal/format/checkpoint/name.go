// Package checkpoint spells and reads a checkpoint's ref name and its commit message.
//
// A checkpoint is a ref on a remote, named after the clone that made it and the work that it has:
//
//	refs/checkpoints/0123456789/files-login
//
// It points at an annotated tag, or else at a commit whose trailers say what was saved:
//
//	[skip ci] Unreviewed checkpoint
//
//	converge-gate save made this of the files of ../login. Nobody has reviewed or tested it.
//
//	Checkpoint-Kind: worktree
//	Checkpoint-Ref: refs/heads/fix/login
//	Checkpoint-Worktree: login
//	Checkpoint-Head: 69c180c97bbf4aa581c9290c9b3d16ad2df7b084
//	Checkpoint-Staged: 4d5fcadc293a348e88f777dc0920f11e7d71441c
//
// The commit's parents are the saved commit (HEAD, for a working tree), then a commit for each
// staged tree that is new, and last the previous checkpoint of that name.
//
// Anyone who can push can write a checkpoint, so what this package reads is not to be trusted.
package checkpoint

import (
	"strings"

	"github.com/converge-gate/converge-gate/internal/lazy"
)

// Prefix starts the name of every checkpoint that is not a branch.
const Prefix = "refs/checkpoints/"

// A Name is the two parts of a checkpoint's name.
type Name struct {
	// Clone is ten hexadecimal digits, which stand for the clone that made the checkpoint.
	// It is empty for a branch such as checkpoint/wip, which was pushed by hand.
	Clone string
	// Leaf tells the checkpoint from the clone's others, as "branch-login" does.
	Leaf string
}

// String gives the name as people type it, such as "0123456789/branch-login".
func (n Name) String() string { return strings.TrimPrefix(n.Clone+"/"+n.Leaf, "/") }

// Ref returns the full name of the checkpoint's ref on the remote.
func (n Name) Ref() string { return Prefix + n.String() }

// Branch returns the name of the checkpoint on a host that takes only branches, without refs/heads/.
// Set flat if the remote has a branch named "checkpoint", since no branch can lie under another.
func (n Name) Branch(flat bool) string {
	if flat {
		return "checkpoint-" + n.Clone + "-" + n.Leaf
	}
	return "checkpoint/" + n.String()
}

// TrackingRef returns the ref by which a clone remembers its own checkpoint on a remote.
func (n Name) TrackingRef(remote string) string {
	return "refs/remotes/" + remote + "/checkpoints/" + n.String()
}

var refName = lazy.Regexp(`^refs/(?:checkpoints/|heads/checkpoint[/-])(?:([0-9a-f]{10})[/-])?(.+)$`)

// ParseRef reads the full name of a ref on a remote, and reports whether it is a checkpoint's.
func ParseRef(ref string) (Name, bool) {
	match := refName().FindStringSubmatch(ref)
	if match == nil {
		return Name{}, false
	}
	return Name{Clone: match[1], Leaf: match[2]}, true
}
