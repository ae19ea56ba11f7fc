package holdings

import (
	"fmt"
	"hash/crc32"
	"path"
	"strings"

	"github.com/converge-gate/converge-gate/internal/rules/internal/checkpoints"
	"github.com/converge-gate/converge-gate/internal/rules/internal/reach"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

// forTip returns the command that pushes a commit.
func (l *Lister) forTip(tip *reach.Tip) string {
	s := l.newScript(l.Forest.Root, l.routeOf(branchOf(tip)).destination)
	name := tip.Name
	if tip.Kind == report.StashHolding || tip.Kind == report.DetachedHolding {
		name = string(tip.Kind)
	}
	if tip.TagObject != "" { // under refs/tags it could start a release
		ref := "refs/checkpoint/tags/" + checkpoints.TipLeaf(tip) + "-" + words.Short(tip.TagObject)
		s.push(ref, tip.TagObject+":"+ref)
		return s.String()
	}
	s.pushCommits(branchOf(tip), tip.ID, tip.ID, strings.TrimPrefix(name, "refs/")+"-"+words.Short(tip.ID))
	return s.String()
}

// forTree returns the command that commits a working tree and pushes it.
func (l *Lister) forTree(w *tree) string {
	a := w.site.Admin
	s := l.newScript(w.site, l.routeOf(a.Branch).destination)
	// The commit's id is not known yet, so the place, the time and the status keep two checkpoints apart.
	unique := fmt.Sprintf("-%08x", crc32.ChecksumIEEE(fmt.Append(nil, a.Dir, a.LastActivity(), w.found.Status.Answer.Stdout)))
	if l.leavesBranch(w) {
		s.pushBeside(w, checkpoints.TreeLeaf(w.site)+unique)
		return s.String()
	}
	if w.site.Tree {
		s.commitFiles(w)
	} else {
		s.commitIndex(w)
	}
	s.pushCommits(a.Branch, a.Head(), "HEAD", path.Base(w.site.Path)+unique)
	return s.String()
}

// leavesBranch reports whether a tree's remedy makes its commit beside the branch. A wipe that
// was committed on the branch would go along with the next push. And another tree that has the
// branch checked out would be left behind it, with an index that undoes the commit.
func (l *Lister) leavesBranch(w *tree) bool {
	shared := l.checkouts[w.site.Admin.Branch] > 1
	return l.provable && (w.mostlyDeletions() || shared) && !w.isMerging() && !w.hasStagedWithheld()
}

// pushBeside pushes a checkpoint on top of HEAD, and moves no branch here.
func (s *script) pushBeside(w *tree, name string) {
	const commit = `"${checkpoint}"`
	parent := ""
	if w.isLayered() {
		// The staged versions are safe before git add overwrites them.
		s.add("checkpoint=$(" + s.commitTree(w, stagedCheckpoint) + ")")
		s.pushCheckpoint(commit, name)
		parent = " -p " + commit
	}
	if w.site.Tree {
		s.stageAll(w)
	}
	s.add("checkpoint=$(" + s.commitTree(w, checkpoint) + parent + ")")
	s.pushCheckpoint(commit, name)
}
