package finding

import (
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/words"
)

// LargestFile is the size over which no file is committed for the user. Forges warn of such files, or refuse them.
const LargestFile = 50 << 20

// Why a file is left out, where both the rules and save may find so.
const (
	TooLarge = "over 50 MiB"
	// LikelySecret is followed by what it is.
	LikelySecret = "likely secret: "
)

// A Saving is what the rules allow to be done with a holding at risk. Its remedy and save both follow it.
type Saving struct {
	To Destination
	// Leaf tells the holding's checkpoint from the others of its clone. It is safe in a ref name.
	Leaf string
	// AnnotatedTag is set if what is at risk is a tag's own message, which no branch can hold.
	AnnotatedTag bool
	// Refusal says why none of it may be pushed, whatever is included.
	Refusal string
	// Blockers are the files in its commits that must not be published.
	Blockers []Withheld
	// Changes are a working tree's, in the order of their names, without those that are waived.
	Changes []Change
}

// A Destination is where a holding is pushed. It is zero if there is nowhere.
type Destination struct {
	// Remote is a remote's name, or empty if it is the sibling bare or a bare URL.
	Remote string
	// URL is set if Remote is not. Its credentials are redacted.
	URL string
	// Setting is the config key that has the URL, if it is a bare URL.
	Setting string
	// Has are the branches that it is known to have, by name, each with its commit.
	Has map[string]string
	// Targets names those of them on which work lands.
	Targets []string
}

// A Withheld is a file that is not to be published.
type Withheld struct {
	Name string
	// Why says in a few words what it is.
	Why string
}

// A Change is a path of a working tree that differs from HEAD.
type Change struct {
	// Name ends in a slash if it stands for the files under it.
	Name string
	// Under names those files, if they are known.
	Under []string
	// Staged is the index's version if that is not HEAD's, or the base, ours and theirs
	// of a conflict. The zero Content is a deletion.
	Staged []parse.Content
	// OnDisk is set if the file, or its absence, may differ from the index.
	OnDisk bool
	// Deleted is set if all that changed is that it is gone.
	Deleted bool
	// Doubtful is set if only its filter could tell whether it changed.
	Doubtful bool
	// Tracked is set if the index has it.
	Tracked bool
	// Uncached is set if its deletion is staged and the file may still be there, as after git rm --cached.
	Uncached bool
	// AtRisk is set if no checkpoint is known to have it.
	AtRisk bool
	// Why says why the file is left out, and WhyStaged why its staged versions are. Each is empty if they are not.
	Why, WhyStaged string
}

// HasStagedContent reports whether the index holds bytes for it that HEAD does not.
func (c Change) HasStagedContent() bool {
	for _, version := range c.Staged {
		if version.ID != "" {
			return true
		}
	}
	return false
}

// Savable reports whether some version of it is not left out.
func (c Change) Savable() bool {
	return c.OnDisk && c.Why == "" || len(c.Staged) > 0 && c.WhyStaged == ""
}

// A LandedCheckpoint is a branch on a remote whose work a target has.
type LandedCheckpoint struct{ Remote, Branch, Commit, Target string }

// IsCheckpoint reports whether a remote's branch is named as checkpoints are. They go
// under checkpoint/, unless the remote has a branch of that very name.
func IsCheckpoint(branch string) bool {
	return strings.HasPrefix(branch, "checkpoint/") || strings.HasPrefix(branch, "checkpoint-")
}

// ListWithheld names a few files for each cause, as in "a (over 50 MiB); b, c (ignored)".
func ListWithheld(all []Withheld) string {
	var causes []string
	names := map[string][]string{}
	for _, file := range all {
		if names[file.Why] == nil {
			causes = append(causes, file.Why)
		}
		names[file.Why] = append(names[file.Why], file.Name)
	}
	for i, why := range causes {
		causes[i] = words.Some(names[why]) + " (" + why + ")"
	}
	return strings.Join(causes, "; ")
}
