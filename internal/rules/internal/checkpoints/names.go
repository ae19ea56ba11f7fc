package checkpoints

import (
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/reach"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

// These patterns match the last part of a checkpoint's name.
var (
	// ofCommit matches the checkpoints that save makes of a branch, a stash entry or another
	// commit. The tip of such a checkpoint only adds a label, and the saved work is its first
	// parent.
	ofCommit = lazy.Regexp(`^(branch|stash|head|ref|commit)\b`)
	ofStash  = lazy.Regexp(`^stash-[0-9a-f]{10}(-[0-9]+)?$`)
)

// TreeLeaf returns the last part of the name of a working tree's checkpoint: "files" for the main
// working tree, and "files-login" for the worktree login.
func TreeLeaf(site *forest.Site) string {
	if site.Admin.Name == "" {
		return "files"
	}
	return "files-" + slug(site.Admin.Name)
}

// TipLeaf returns the last part of the name of a tip's checkpoint. A branch, a ref or a HEAD can
// move, so its checkpoint is named after it, as in "branch-login", and the next save updates that
// checkpoint. A stash entry or any other commit is named by its id, as in "stash-1a2b3c4d5e".
// So is an annotated tag, since only a forced push could replace one tag object with another.
func TipLeaf(tip *reach.Tip) string {
	switch {
	case tip.TagObject != "":
		return "tag-" + slug(strings.TrimPrefix(tip.Name, "refs/tags/")) + "-" + words.Short(tip.TagObject)
	case tip.Kind == report.BranchHolding:
		return "branch-" + slug(tip.Name)
	case tip.Kind == report.RefHolding && tip.Site.Admin.Name == "":
		return "ref-" + slug(strings.TrimPrefix(tip.Name, "refs/"))
	case tip.Kind == report.RefHolding: // each worktree may have a ref of this name
		return "ref-" + slug(tip.Site.Admin.Name+"/"+tip.Name)
	case tip.Kind == report.StashHolding:
		return "stash-" + words.Short(tip.ID)
	case tip.ID == tip.Site.Admin.Head():
		return "head" + strings.TrimPrefix(TreeLeaf(tip.Site), "files")
	}
	return "commit-" + words.Short(tip.ID)
}

var notInSlug = lazy.Regexp(`[^a-z0-9]+`)

// slug turns a name into a word that is safe in a ref on any file system. If that changes the name,
// a checksum of the original is appended. So "fix/login" and "Fix-Login" do not collide with each
// other, nor with "fix-login".
func slug(name string) string {
	const longest = 60
	word := notInSlug().ReplaceAllString(strings.ToLower(name), "-")
	word = strings.Trim(word[:min(len(word), longest)], "-")
	if word == name {
		return word
	}
	return strings.TrimPrefix(fmt.Sprintf("%s-%08x", word, crc32.ChecksumIEEE([]byte(name))), "-")
}
