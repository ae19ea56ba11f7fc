package checkpoints

import (
	"maps"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/dirt"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/verdict"
)

// Changes returns what a checkpoint of a working tree has to contain: the uncommitted files, and
// the files that cannot be compared without running their clean filter.
func Changes(site *forest.Site, found dirt.Result) []finding.Change {
	items, doubtful := slices.Clone(found.Work.Items), map[string]bool{}
	for _, r := range found.Reasons {
		if r.Code == verdict.Filtered {
			items = append(items, r.All...)
			for _, item := range r.All {
				doubtful[item.Name] = true
			}
		}
	}
	untracked, flagged := setOf(found.Work.Untracked), setOf(found.Work.Hidden)
	atRisk := namesAtRisk(found)
	byName := map[string]finding.Change{}
	for _, item := range items {
		byName[item.Name] = finding.Change{
			Name: item.Name, OnDisk: site.Tree, Deleted: item.State == finding.Deleted, Tracked: !untracked[item.Name],
			Doubtful: doubtful[item.Name], AtRisk: atRisk[item.Name], Under: item.Under,
		}
	}
	status := found.Status.Value
	listed := listNotTracked(status)
	for _, s := range status.Changes {
		c, isItem := byName[s.Path]
		if !isItem {
			continue
		}
		switch {
		case s.Conflicted:
			c.Staged = []parse.Content{s.Base, s.Ours, s.Theirs}
		case s.Staged == 'D':
			// After "git rm --cached" the file is still on disk. It belongs in the checkpoint if it
			// is untracked, and not if it is ignored.
			c.Staged, c.Tracked = []parse.Content{{}}, false
			c.OnDisk = site.Tree && listed.isUntracked(s.Path)
			c.Deleted = !c.OnDisk
		case s.Staged != '.':
			c.Staged = []parse.Content{{Mode: s.IndexMode, ID: s.IndexID}}
			c.OnDisk = site.Tree && (s.Unstaged != '.' || flagged[s.Path] || found.Work.Stale)
		}
		byName[s.Path] = c
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b finding.Change) int { return strings.Compare(a.Name, b.Name) })
}

// namesAtRisk returns the names of the uncommitted files that a commit could save and that are
// still reported.
func namesAtRisk(found dirt.Result) map[string]bool {
	names := map[string]bool{}
	for _, r := range found.Reasons {
		if r.Code == verdict.Uncommitted && r.Holding != (finding.HoldingID{}) {
			for _, item := range r.All {
				names[item.Name] = true
			}
		}
	}
	return names
}

// notTracked has the paths that a status lists as untracked (true) or as ignored (false).
type notTracked map[string]bool

func listNotTracked(status parse.Status) notTracked {
	listed := notTracked{}
	for _, entry := range status.Untracked {
		listed[strings.TrimSuffix(entry, "/")] = true
	}
	for _, entry := range status.Ignored {
		listed[strings.TrimSuffix(entry, "/")] = false
	}
	return listed
}

// isUntracked reports whether the closest entry at or above a path is an untracked one.
func (listed notTracked) isUntracked(name string) bool {
	for p := range paths.Upward(name) {
		if untracked, ok := listed[p]; ok {
			return untracked
		}
	}
	return false
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
