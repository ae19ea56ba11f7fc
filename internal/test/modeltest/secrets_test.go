//go:build unix

package modeltest

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// mark matches what the steps secret and token write. Each step has a number of its own.
var mark = regexp.MustCompile(`marked-\d+|ghp_Marked\w+`)

// marksIn returns the marked secrets among all the objects of a repository, reachable or not.
func (w *world) marksIn(gitDir string) []string {
	return mark.FindAllString(w.git(gitDir, "cat-file", "--batch-all-objects", "--batch"), -1)
}

// publishedMarks returns the marked secrets that have left the clone for a remote that others can read.
func (w *world) publishedMarks() []string {
	marks := w.marksIn(w.forge)
	if honest := w.root + "/honest.git"; exists(honest) {
		marks = append(marks, w.marksIn(honest)...)
	}
	return marks
}

// requireNoLeak fails if a remote has a marked secret other than those that are known.
func (w *world) requireNoLeak(who string, known []string) {
	for _, secret := range w.publishedMarks() {
		if !slices.Contains(known, secret) {
			w.Fatalf("%s published the secret %s", who, secret)
		}
	}
}

// secretByName reports whether a path is one of the steps' likely secrets.
func secretByName(file string) bool {
	return slices.Contains(keys, file) || path.Ext(file) == ".env" || path.Ext(file) == ".pem"
}

// A screen says what a publisher may hold back. All else must reach the remote.
type screen struct {
	*world
	inv       *inventory
	elsewhere history
	// thorough is set for save, which also reads files, and looks inside the commits that the person made.
	thorough bool
}

func (s screen) secret(t *tree, v version, text string) bool {
	if s.thorough && text == "" && strings.Trim(v.id, "0") != "" {
		text = s.git(t.gitDir, "cat-file", "blob", v.id)
	}
	return secretByName(v.path) || s.thorough && strings.Contains(text, "ghp_")
}

// holdsBackCommit reports whether a commit descends from one that must not be pushed.
func (s screen) holdsBackCommit(t *tree, tip string, stash bool) bool {
	for id := range s.inv.local.reach(tip) {
		if s.elsewhere.commits[id] != nil && !s.inv.private[id] || s.inv.tracking[id] && s.elsewhere.commits[id] != nil {
			continue
		}
		if s.inv.private[id] {
			return true
		}
		// The third parent of a stash entry has its untracked files, and no parent.
		untracked := stash && len(s.inv.local.commits[id].parents) == 0
		for _, v := range s.inv.local.commits[id].wrote {
			if (s.thorough || stash) && s.secret(t, v, "") || untracked && s.inv.matchesIgnore(v.path) {
				return true
			}
		}
	}
	return false
}

// holdsBackFile reports whether a file, or a staged one, must not be committed. A secret
// in one of its versions holds back the others too, since the person decides about a path.
func (s screen) holdsBackFile(i item) bool {
	hasSecret := slices.ContainsFunc(s.inv.items, func(other item) bool {
		return other.kind != tip && other.tree == i.tree && other.path == i.path && s.secret(other.tree, other.version, other.text)
	})
	return hasSecret || under(".next", i.path) || s.flagged(i)
}

// holdsBack reports whether an item may stay behind.
func (s screen) holdsBack(i item) bool {
	if i.kind == tip {
		return s.holdsBackCommit(i.tree, i.id, i.path == "refs/stash" || i.path == "autostash")
	}
	return i.tree.gitDir != "" && (s.holdsBackFile(i) || s.holdsBackCommit(i.tree, i.tree.head, false) || s.mergesWhatIsHeldBack(i.tree))
}

// mergesWhatIsHeldBack reports whether a commit in a tree would get a second parent that must not be pushed.
func (s screen) mergesWhatIsHeldBack(t *tree) bool {
	other := strings.TrimSpace(s.run(t.gitDir, "git", "--git-dir=.", "rev-parse", "-q", "--verify", "MERGE_HEAD").Stdout)
	return s.inv.local.commits[other] != nil && s.holdsBackCommit(t, other, false)
}

// flagged reports whether an item is a file under skip-worktree or assume-unchanged.
func (w *world) flagged(i item) bool {
	if i.kind != file || i.tree.gitDir == "" {
		return false
	}
	entry := w.git(i.tree.gitDir, "--literal-pathspecs", "ls-files", "-v", "--", i.path)
	return entry != "" && strings.ContainsAny(entry[:1], "Ssh")
}
