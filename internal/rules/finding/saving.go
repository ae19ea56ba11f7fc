package finding

import (
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/words"
)

// A Saving says where a holding that is at risk goes, and gives the causes for holding it back that
// only the rules can know. The save command screens the files and the commits itself.
type Saving struct {
	To Destination
	// Leaf is the last part of the checkpoint's name, which tells it from the clone's other checkpoints. It is valid in a ref name.
	Leaf string
	// TagObject is the id of an annotated tag whose own message is at risk, which pushing its commit would not save.
	TagObject string
	// Branch is the full name of the branch that the work is on or was stashed on, if any. For a worktree
	// whose rebase is paused it is the branch that is being rebased, although HEAD is detached.
	Branch string
	// Refusal says why no part of the holding may be pushed, not even with --include.
	Refusal string
	// Seed is set if the cause is history that only another remote has. It is the shell command that pushes that history to To.
	Seed string
	// OnlyIfNamed says why the holding is pushed only if the command line names it. It is empty for most.
	OnlyIfNamed string
	// Changes are a working tree's changed paths, sorted by name, without those that are waived.
	Changes []Change
}

// A Destination is where a holding is pushed. It is zero if there is nowhere to push.
type Destination struct {
	// Remote is a remote's name. It is empty if the destination is the bare repository beside the clone, or only a URL.
	Remote string
	// URL is set if Remote is not. Its credentials are redacted.
	URL string
	// Setting is the config key that has the URL, if the destination is only a URL.
	Setting string
	// Has maps each branch that the destination is known to have to its commit.
	Has map[string]string
	// Listed is what the remote answered when the reading asked it, in the form of Has. Unlike Has, it includes
	// commits that this clone lacks. It is nil if there was no answer.
	Listed map[string]string
}

// A Withheld is a file that is not to be published.
type Withheld struct {
	Name string
	// Why is the reason in a few words, such as "over 50 MiB".
	Why string
}

// A Change is a path of a working tree that differs from HEAD.
type Change struct {
	// Name ends in a slash if it stands for the files under it.
	Name string
	// Under names those files, if they are known.
	Under []string
	// Staged has the index's version of the file if that differs from HEAD's. In a conflict it
	// has three: the base, ours and theirs. The zero Content stands for a deletion.
	Staged []parse.Content
	// OnDisk is set if the file, or its absence, may differ from the index.
	OnDisk bool
	// Deleted is set if the only change is that the file is gone.
	Deleted bool
	// Doubtful is set if only running the file's clean filter could show whether it changed.
	Doubtful bool
	// Tracked is set if the file is in the index.
	Tracked bool
	// StagedSince is set under --since for a file that was first staged after the earlier run. It
	// counts as untracked, its staged version too: an agent's git add is not the person's choice.
	StagedSince bool
	// AtRisk is set if no checkpoint is known to have this change.
	AtRisk bool
	// Why says why the file on disk is left out of the checkpoint, and WhyStaged says
	// why its staged versions are. Each is empty if nothing is left out. The rules give the causes
	// that only they can know, and save adds its own.
	Why, WhyStaged string
}

// HasStagedContent reports whether the index has contents for the file that HEAD does not have.
func (c Change) HasStagedContent() bool {
	for _, version := range c.Staged {
		if version.ID != "" {
			return true
		}
	}
	return false
}

// Savable reports whether the file on disk, or a staged version of it, may be saved.
func (c Change) Savable() bool {
	return c.OnDisk && c.Why == "" || len(c.Staged) > 0 && c.WhyStaged == ""
}

// A LandedCheckpoint is a checkpoint on a remote whose work has since been merged into a target.
type LandedCheckpoint struct{ Remote, Branch, Commit, Target string }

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
