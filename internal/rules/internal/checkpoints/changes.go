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

// Changes returns all that a checkpoint of a working tree has to hold: the
// uncommitted files, and those that only their filter could compare.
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
	listed := newOthers(status)
	for _, s := range status.Changes {
		c, isItem := byName[s.Path]
		if !isItem {
			continue
		}
		switch {
		case s.Conflicted:
			c.Staged = []parse.Content{s.Base, s.Ours, s.Theirs}
		case s.Staged == 'D':
			// After git rm --cached the file is still there. If it is ignored now, it is no part of this.
			c.Staged, c.Tracked = []parse.Content{{}}, false
			isUntracked, isListed := listed.nearest(s.Path)
			c.OnDisk, c.Uncached = site.Tree && isUntracked, isListed
			c.Deleted = !c.OnDisk
		case s.Staged != '.':
			c.Staged = []parse.Content{{Mode: s.IndexMode, ID: s.IndexID}}
			c.OnDisk = site.Tree && (s.Unstaged != '.' || flagged[s.Path] || found.Work.Stale)
		}
		byName[s.Path] = c
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b finding.Change) int { return strings.Compare(a.Name, b.Name) })
}

// namesAtRisk returns the names of the files that a working tree's uncommitted reasons are about.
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

// others has the paths that a status lists as not tracked. The value is false for one that is ignored.
type others map[string]bool

func newOthers(status parse.Status) others {
	listed := others{}
	for _, entry := range status.Untracked {
		listed[strings.TrimSuffix(entry, "/")] = true
	}
	for _, entry := range status.Ignored {
		listed[strings.TrimSuffix(entry, "/")] = false
	}
	return listed
}

// nearest says what the nearest entry at or above a path is, and whether there is one.
func (listed others) nearest(name string) (untracked, found bool) {
	for p := range paths.Upward(name) {
		if untracked, ok := listed[p]; ok {
			return untracked, true
		}
	}
	return false, false
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
