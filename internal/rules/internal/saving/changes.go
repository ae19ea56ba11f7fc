package saving

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/checkpoints"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
)

// These are the rules' causes for leaving a file out.
const (
	// A file is put under such a flag to keep its edits out of commits, often because they hold a password.
	flagged = "an edit under skip-worktree or assume-unchanged"
	output  = "an environment or build output"
	// The file has new edits, but they cannot be pushed without the older ones, which are somebody else's.
	alreadyModified = "it already had changes at the earlier run that were on no remote"
)

// changesOf returns a working tree's changes that are not waived, each with the rules' cause for leaving it out.
func (p *Planner) changesOf(site *forest.Site) []finding.Change {
	found := p.Files[site]
	changes := without(checkpoints.Changes(site, found), p.waivedFiles(site))
	underFlag, outputs := graph.SetOf(found.Work.Hidden), graph.SetOf(found.Work.Output)
	for i := range changes {
		c := &changes[i]
		isOutput := within(outputs, c.Name)
		if isOutput && c.HasStagedContent() {
			c.WhyStaged = output
		}
		switch {
		case underFlag[c.Name]:
			c.Why = flagged
		case isOutput && (c.WhyStaged != "" || c.OnDisk && !c.Deleted):
			c.Why = output
		}
	}
	if p.options.OnlyNew {
		p.markAgainstBaseline(site, changes)
	}
	return changes
}

// markAgainstBaseline holds back the files that were already uncommitted at the earlier run, and marks
// those that were first staged since.
func (p *Planner) markAgainstBaseline(site *forest.Site, changes []finding.Change) {
	old := p.oldFiles(site)
	// The earlier run does not say which of the filtered files had changed.
	hadFiltered := p.options.Baseline.HadFiltered(site)
	added := graph.Set{}
	for _, item := range p.Files[site].Work.Items {
		added[item.Name] = item.State == finding.New
	}
	for _, s := range p.Files[site].Status.Value.Changes {
		added[s.Path] = added[s.Path] || s.Staged == 'A' || s.Unstaged == 'A'
	}
	for i := range changes {
		c := &changes[i]
		c.StagedSince = c.Tracked && added[c.Name]
		if within(old, c.Name) || c.Doubtful && hadFiltered {
			c.Why, c.WhyStaged = alreadyModified, alreadyModified
		}
	}
}

// oldFiles returns the files and directories that were uncommitted at the earlier run, or were in
// an unpushed commit that has been rewritten since.
func (p *Planner) oldFiles(site *forest.Site) graph.Set {
	old := graph.SetOf(p.rewritten.Sorted())
	for name := range p.options.Baseline.Files(site) {
		old[strings.TrimSuffix(name, "/")] = true
	}
	return old
}

// waivedFiles returns the uncommitted files of one working tree that do not count. Whoever waived
// one did not mean it to be published: it may be the credentials that a login step left.
func (p *Planner) waivedFiles(site *forest.Site) graph.Set {
	names, holding := graph.Set{}, p.Forest.WorktreeID(site)
	for _, f := range p.findings {
		if f.Holding != holding || !f.Waived {
			continue
		}
		for _, item := range f.All {
			names[strings.TrimSuffix(item.Name, "/")] = true
		}
	}
	return names
}

// without returns the changes that are not among the names. A directory loses those of its files that are.
func without(changes []finding.Change, names graph.Set) []finding.Change {
	var rest []finding.Change
	for _, c := range changes {
		if !names[strings.TrimSuffix(c.Name, "/")] {
			c.Under = slices.DeleteFunc(slices.Clone(c.Under), func(name string) bool { return names[name] })
			rest = append(rest, c)
		}
	}
	return rest
}

// within reports whether a path, or a directory above it, is in a set.
func within(set graph.Set, name string) bool {
	for p := range paths.Upward(strings.TrimSuffix(name, "/")) {
		if set[p] {
			return true
		}
	}
	return false
}
