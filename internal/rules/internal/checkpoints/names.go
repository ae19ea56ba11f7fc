package checkpoints

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"

	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/reach"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

// Save names a checkpoint checkpoint/CLONE/LEAF, and a remedy checkpoint/LEAF-ID.
var (
	bySave = regexp.MustCompile(`^checkpoint[/-][0-9a-f]{10}[/-]`)
	// labelOnly matches those that save makes of a commit. Their tips add only the label to their first parent.
	labelOnly = regexp.MustCompile(bySave.String() + `(branch|stash|head|ref|commit)\b`)
	ofStash   = regexp.MustCompile(`^checkpoint[/-]([0-9a-f]{10}[/-])?stash-[0-9a-f]{10}(-[0-9]+)?$`)
)

// TreeLeaf returns the last part of the name of a working tree's checkpoint.
func TreeLeaf(site *forest.Site) string {
	if site.Admin.Name == "" {
		return "files"
	}
	return "files-" + slug(site.Admin.Name)
}

// TipLeaf returns the last part of the name of a tip's checkpoint. What can move
// keeps its name, so that its checkpoint moves with it. What cannot is named by its commit.
func TipLeaf(tip *reach.Tip) string {
	switch {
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

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

// slug returns a word that is safe in a ref on any file system. Where that takes
// something out of the name, a checksum keeps it apart from the names that look like it.
func slug(name string) string {
	const longest = 60
	word := notInSlug.ReplaceAllString(strings.ToLower(name), "-")
	word = strings.Trim(word[:min(len(word), longest)], "-")
	if word == name {
		return word
	}
	return strings.TrimPrefix(fmt.Sprintf("%s-%08x", word, crc32.ChecksumIEEE([]byte(name))), "-")
}
