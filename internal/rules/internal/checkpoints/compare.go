package checkpoints

import (
	"cmp"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/dirt"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// A comparison is that of one working tree with one checkpoint.
type comparison struct {
	*inquiry.Ledger
	site    *forest.Site
	found   dirt.Result
	objects string
	// status has what the status said of each tracked path.
	status map[string]parse.Change
	// saved has the checkpoint's version of each path.
	saved map[string]parse.Content
	stats map[string]parse.Stat
	shown dirt.Checkpoint
}

// compare narrows the changes down, step by step, to those that the checkpoint has.
func compare(t *inquiry.Task, site *forest.Site, found dirt.Result, changes []finding.Change, with checkpoint) dirt.Checkpoint {
	c := &comparison{Ledger: site.Ledger(), site: site, found: found, objects: with.objects, status: map[string]parse.Change{}}
	for _, s := range found.Status.Value.Changes {
		c.status[s.Path] = s
	}
	c.saved = c.versionsIn(t, with.ID, changes)
	if !c.Settled() {
		return dirt.Checkpoint{}
	}
	changes = c.keepStaged(t, with.commit.Parents, changes)
	changes = c.settleAbsent(t, changes)
	changes = c.settleEqual(t, changes)
	changes = c.settlePointers(t, changes)
	c.settleFiltered(t, changes)
	if !c.Settled() {
		return dirt.Checkpoint{}
	}
	c.shown.RestsOn = with.RestsOn
	c.shown.From = slices.Concat(c.Answers, with.From, []probe.Answer{with.listed})
	return c.shown
}

func namesOf(changes []finding.Change) []string {
	names := make([]string, len(changes))
	for i, c := range changes {
		names[i] = c.Name
	}
	return names
}

func (c *comparison) versionsIn(t *inquiry.Task, commit string, changes []finding.Change) map[string]parse.Content {
	q := c.site.Git().Question(probe.Versions)
	q.Objects = c.objects
	q.Args, q.Input = probe.ListOf(commit), string(probe.ListOf(namesOf(changes)...))
	got := inquiry.Get(t, c.Ledger, q, parse.Counted(len(changes), parse.Versions))
	versions := map[string]parse.Content{}
	if got.OK {
		for i, version := range got.Value {
			versions[changes[i].Name] = version
		}
	}
	return versions
}

// keepStaged returns the changes all of whose staged versions are in the checkpoint or in one of its parents.
func (c *comparison) keepStaged(t *inquiry.Task, parents []string, changes []finding.Change) []finding.Change {
	trees := []map[string]parse.Content{c.saved}
	lacking := func(change finding.Change) bool {
		return slices.ContainsFunc(change.Staged, func(version parse.Content) bool {
			if version.ID == "" && len(change.Staged) > 1 {
				return false // a side that the conflict does not have
			}
			return !slices.ContainsFunc(trees, func(tree map[string]parse.Content) bool {
				there, asked := tree[change.Name]
				return asked && there == version
			})
		})
	}
	// Save gives a checkpoint HEAD, at most three trees of staged versions, and the one before it.
	const mostParents = 5
	for _, parent := range parents[:min(len(parents), mostParents)] {
		open := slices.DeleteFunc(slices.Clone(changes), func(change finding.Change) bool { return !lacking(change) })
		if len(open) == 0 {
			break
		}
		trees = append(trees, c.versionsIn(t, parent, open))
	}
	return slices.DeleteFunc(slices.Clone(changes), lacking)
}

// settleAbsent proves the changes that have no file to compare, and returns those whose file the checkpoint may have.
func (c *comparison) settleAbsent(t *inquiry.Task, changes []finding.Change) []finding.Change {
	var onDisk, open []finding.Change
	for _, change := range changes {
		if change.OnDisk {
			onDisk = append(onDisk, change)
		} else if len(change.Staged) > 0 {
			c.shown.Has = append(c.shown.Has, change.Name)
		}
	}
	c.stats = Stat(t, c.Ledger, c.site, namesOf(onDisk))
	for _, change := range onDisk {
		kind := c.stats[change.Name].Kind
		// The files in a directory that took a file's place are changes of their own.
		gone := kind == listing.Absent || kind == listing.Dir && c.status[change.Name].FileMode == noMode
		switch saved := c.saved[change.Name].ID != ""; {
		case gone && !saved:
			c.shown.Has = append(c.shown.Has, change.Name)
		case saved && !gone:
			open = append(open, change)
		}
	}
	return open
}

// noMode is what a status gives for a file that is not there.
const noMode = "000000"

// settleEqual has git compare the files with the checkpoint's, under its own rules for line ends and modes.
func (c *comparison) settleEqual(t *inquiry.Task, changes []finding.Change) []finding.Change {
	if len(changes) == 0 {
		return nil
	}
	var entries []string
	for _, change := range changes {
		saved := c.saved[change.Name]
		entries = append(entries, saved.Mode+" "+saved.ID+" "+change.Name)
	}
	got := inquiry.Get(t, c.Ledger, c.unfiltered(probe.Recheck, entries), parse.Modified(len(entries)))
	differs := setOf(got.Value)
	var open []finding.Change
	for _, change := range changes {
		saved := c.saved[change.Name]
		switch {
		case saved.Mode == parse.GitlinkMode && !slices.Contains(c.found.Submodules, change.Name):
			// Git takes any directory that is no repository for equal to any commit.
		case !differs[change.Name]:
			c.shown.Has = append(c.shown.Has, change.Name)
		case c.stats[change.Name].Kind == listing.File && saved.Mode == cmp.Or(c.status[change.Name].FileMode, c.stats[change.Name].Mode):
			open = append(open, change)
		}
	}
	return open
}

// settlePointers proves the files whose LFS pointer the checkpoint has, and returns the others.
func (c *comparison) settlePointers(t *inquiry.Task, changes []finding.Change) []finding.Change {
	if len(changes) == 0 || !slices.Contains(c.found.Filters, "lfs") {
		return changes
	}
	var pairs []string
	for _, change := range changes {
		pairs = append(pairs, c.saved[change.Name].ID+" "+change.Name)
	}
	q := c.About(probe.Blobs, c.site.Path)
	q.Input = string(probe.ListOf(pairs...))
	got := inquiry.Get(t, c.Ledger, q, parse.Exactly(len(pairs)))
	if !got.OK {
		return nil
	}
	var open []finding.Change
	for i, change := range changes {
		if got.Value[i].Text == "lfs" {
			c.shown.Has = append(c.shown.Has, change.Name)
		} else {
			open = append(open, change)
		}
	}
	return open
}

// settleFiltered finds the files that the checkpoint may well have, though only their filter could tell.
func (c *comparison) settleFiltered(t *inquiry.Task, changes []finding.Change) {
	if len(changes) == 0 || len(c.found.Cleaning) == 0 {
		return
	}
	got := inquiry.Get(t, c.Ledger, c.unfiltered(probe.Attributes, namesOf(changes)), parse.Counted(len(changes), parse.Attributes))
	for i, change := range changes {
		if got.OK && slices.Contains(c.found.Cleaning, got.Value[i]) {
			c.shown.Filtered = append(c.shown.Filtered, change.Name)
		}
	}
}

// unfiltered returns a question that may read working files, and so must not run filters.
func (c *comparison) unfiltered(op probe.Op, input []string) probe.Question {
	q := c.site.Git().Question(op)
	q.Input, q.Filters = string(probe.ListOf(input...)), probe.ListOf(c.found.Filters...)
	return q
}

// Stat says what is at each path of a working tree. It is empty if that could not be had.
func Stat(t *inquiry.Task, l *inquiry.Ledger, site *forest.Site, names []string) map[string]parse.Stat {
	stats := map[string]parse.Stat{}
	if len(names) == 0 {
		return stats
	}
	q := l.About(probe.Stats, site.Path)
	q.Input = string(probe.ListOf(names...))
	if got := inquiry.Get(t, l, q, parse.Counted(len(names), parse.Stats)); got.OK {
		for i, stat := range got.Value {
			stats[names[i]] = stat
		}
	}
	return stats
}
