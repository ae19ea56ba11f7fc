//go:build unix

package modeltest

import (
	"path"
	"slices"
	"strings"
)

// A screen says what save may hold back. All else must reach the remote.
type screen struct {
	*world
	inv       *inventory
	elsewhere history
	// forcedOff has the commits that a branch of the forge had before a forced update.
	forcedOff map[string]bool
	// ignoredContent has the blob ids of the ignored files.
	ignoredContent map[string]bool
}

func (w *world) newScreen(inv *inventory) screen {
	s := screen{world: w, inv: inv, elsewhere: w.elsewhere(), forcedOff: map[string]bool{}, ignoredContent: map[string]bool{}}
	for _, ref := range split(w.git(inv.main.gitDir, "for-each-ref", "--format=%(refname)", "refs/remotes/origin"), "\n") {
		if values := split(w.git(inv.main.gitDir, "rev-list", "-g", ref, "--"), "\n"); len(values) > 1 {
			for _, id := range split(w.git(inv.main.gitDir, slices.Concat([]string{"rev-list", "^" + ref}, values, []string{"--"})...), "\n") {
				s.forcedOff[id] = true
			}
		}
	}
	for _, i := range inv.items {
		if i.kind == file && inv.ignored(i) {
			s.ignoredContent[i.id] = true
		}
	}
	return s
}

// secret reports whether a version is a secret by its name or its content, or is a copy of an ignored file.
func (s screen) secret(t *tree, v version, text string) bool {
	if text == "" && strings.Trim(v.id, "0") != "" {
		text = s.git(t.gitDir, "cat-file", "blob", v.id)
	}
	return secretByName(v.path) || mark.MatchString(text) || s.ignoredContent[v.id]
}

// looksLikeSource knows the one kind of untracked file that the steps write and save must take: a Python file that is not hidden.
func looksLikeSource(v version) bool {
	return path.Ext(v.path) == ".py" && v.mode != symlinkMode && !strings.HasPrefix(v.path, ".")
}

// holdsBackCommit reports whether a commit descends from one that must not be pushed.
func (s screen) holdsBackCommit(t *tree, tip string, stash bool) bool {
	for id := range s.inv.local.reach(tip) {
		if s.elsewhere.commits[id] != nil && !s.inv.private[id] || s.inv.tracking[id] && s.elsewhere.commits[id] != nil {
			continue
		}
		if s.inv.private[id] || s.forcedOff[id] {
			return true
		}
		// The third parent of a stash entry has its untracked files, and no parent.
		untracked := stash && len(s.inv.local.commits[id].parents) == 0
		for _, v := range s.inv.local.commits[id].wrote {
			if s.secret(t, v, "") || untracked && (s.inv.matchesIgnore(v.path) || !looksLikeSource(v)) {
				return true
			}
		}
	}
	return false
}

// holdsBackFile reports whether a file, or a staged one, must not be pushed. A secret
// in one of its versions holds back the others too, since the person decides about a path.
func (s screen) holdsBackFile(i item) bool {
	tracked := false
	for _, other := range s.inv.items {
		if other.kind == tip || other.tree != i.tree || other.path != i.path {
			continue
		}
		if s.secret(other.tree, other.version, other.text) {
			return true
		}
		tracked = tracked || other.kind != file
	}
	return !tracked && !looksLikeSource(i.version) || under(".next", i.path) || i.kind == file && slices.Contains(s.flagged(i.tree), i.path)
}

// pathsHeldBack returns the paths of a working tree at which its checkpoint need not have what is here.
func (s screen) pathsHeldBack(t *tree) []string {
	paths := s.flagged(t)
	for _, i := range s.inv.items {
		if i.tree == t && i.kind != tip && s.holdsBackFile(i) {
			paths = append(paths, i.path)
		}
	}
	return paths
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

// flagged returns the paths of a working tree that are under skip-worktree or assume-unchanged.
func (w *world) flagged(t *tree) (paths []string) {
	for _, entry := range split(w.git(t.gitDir, "ls-files", "-v", "-z"), "\x00") {
		if strings.ContainsAny(entry[:1], "Ssh") {
			paths = append(paths, entry[2:])
		}
	}
	return paths
}
