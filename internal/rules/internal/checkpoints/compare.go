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

// A comparison is the state of comparing one working tree with one checkpoint.
type comparison struct {
	*inquiry.Ledger
	site    *forest.Site
	found   dirt.Result
	objects string
	// status has the entry of git status for each changed tracked path.
	status map[string]parse.Change
	// saved has the checkpoint's version of each path.
	saved map[string]parse.Content
	// stats says what is on disk at each path.
	stats map[string]parse.Stat
	// shown is the result so far.
	shown dirt.Checkpoint
}

// compare finds out which of the changes the checkpoint has. Each step proves some changes or rules
// them out, and passes the undecided ones to the next. If any question fails, nothing is proved.
func compare(t *inquiry.Task, site *forest.Site, found dirt.Result, changes []finding.Change, with candidate) dirt.Checkpoint {
	c := &comparison{Ledger: site.Ledger(), site: site, found: found, objects: with.objects, status: map[string]parse.Change{}}
	for _, s := range found.Status.Value.Changes {
		c.status[s.Path] = s
	}
	c.saved = c.versionsIn(t, with.ID, changes)
	if !c.Settled() {
		return dirt.Checkpoint{}
	}
	changes = c.withStagedSaved(t, with.commit.Parents, changes)
	changes = c.proveWithoutFile(t, changes)
	changes = c.proveEqual(t, changes)
	changes = c.provePointers(t, changes)
	c.noteFiltered(t, changes)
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

// versionsIn returns the mode and object that each path has in a commit. A path that the commit
// lacks has the zero value.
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

// withStagedSaved returns the changes whose staged versions are all in the checkpoint or in one of
// its parents. A change with nothing staged is always returned.
func (c *comparison) withStagedSaved(t *inquiry.Task, parents []string, changes []finding.Change) []finding.Change {
	trees := []map[string]parse.Content{c.saved}
	lacking := func(change finding.Change) bool {
		return slices.ContainsFunc(change.Staged, func(version parse.Content) bool {
			if version.ID == "" && len(change.Staged) > 1 {
				return false // the conflict has no such side, as when both branches added the file
			}
			return !slices.ContainsFunc(trees, func(tree map[string]parse.Content) bool {
				there, asked := tree[change.Name]
				return asked && there == version
			})
		})
	}
	// A checkpoint that save made has at most five parents: HEAD, three commits of staged versions
	// for the sides of a conflict, and the previous checkpoint.
	const mostParents = 5
	for _, parent := range parents[:min(len(parents), mostParents)] {
		undecided := slices.DeleteFunc(slices.Clone(changes), func(change finding.Change) bool { return !lacking(change) })
		if len(undecided) == 0 {
			break
		}
		trees = append(trees, c.versionsIn(t, parent, undecided))
	}
	return slices.DeleteFunc(slices.Clone(changes), lacking)
}

// proveWithoutFile proves the changes that have no file to compare: those that are only staged, and
// files that are missing both here and in the checkpoint. It returns the changes that have a file
// on both sides.
func (c *comparison) proveWithoutFile(t *inquiry.Task, changes []finding.Change) []finding.Change {
	var onDisk, undecided []finding.Change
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
		// If a directory has replaced a tracked file, the file is gone. The files in that directory
		// are separate changes.
		gone := kind == listing.Absent || kind == listing.Dir && c.status[change.Name].FileMode == noMode
		switch saved := c.saved[change.Name].ID != ""; {
		case gone && !saved:
			c.shown.Has = append(c.shown.Has, change.Name)
		case saved && !gone:
			undecided = append(undecided, change)
		}
	}
	return undecided
}

// noMode is the mode that git status gives for a missing file.
const noMode = "000000"

// proveEqual proves the files that git finds equal to the checkpoint's, under its own rules for
// line ends and modes. It returns the regular files that differ but have the same mode, since a
// filter may explain the difference.
func (c *comparison) proveEqual(t *inquiry.Task, changes []finding.Change) []finding.Change {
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
	var undecided []finding.Change
	for _, change := range changes {
		saved := c.saved[change.Name]
		switch {
		case saved.Mode == parse.GitlinkMode && !slices.Contains(c.found.Submodules, change.Name):
			// This is not proved. Git calls a directory with no repository in it equal to any
			// submodule commit.
		case !differs[change.Name]:
			c.shown.Has = append(c.shown.Has, change.Name)
		case c.stats[change.Name].Kind == listing.File && saved.Mode == cmp.Or(c.status[change.Name].FileMode, c.stats[change.Name].Mode):
			undecided = append(undecided, change)
		}
	}
	return undecided
}

// provePointers proves the files for which the checkpoint has a matching LFS pointer, and returns
// the others.
func (c *comparison) provePointers(t *inquiry.Task, changes []finding.Change) []finding.Change {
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
	var undecided []finding.Change
	for i, change := range changes {
		if got.Value[i].Text == "lfs" {
			c.shown.Has = append(c.shown.Has, change.Name)
		} else {
			undecided = append(undecided, change)
		}
	}
	return undecided
}

// noteFiltered records the files that have a clean filter. The checkpoint may have them, but only
// running the filter could show that.
func (c *comparison) noteFiltered(t *inquiry.Task, changes []finding.Change) {
	if len(changes) == 0 || len(c.found.CleanFilters) == 0 {
		return
	}
	got := inquiry.Get(t, c.Ledger, c.unfiltered(probe.Attributes, namesOf(changes)), parse.Counted(len(changes), parse.Attributes))
	for i, change := range changes {
		if got.OK && slices.Contains(c.found.CleanFilters, got.Value[i]) {
			c.shown.Filtered = append(c.shown.Filtered, change.Name)
		}
	}
}

// unfiltered returns a question for git with every filter driver turned off. Git may read working
// files to answer it, and a filter is a program that could write.
func (c *comparison) unfiltered(op probe.Op, input []string) probe.Question {
	q := c.site.Git().Question(op)
	q.Input, q.Filters = string(probe.ListOf(input...)), probe.ListOf(c.found.Filters...)
	return q
}

// Stat says what is at each of the named paths in a working tree. The result is empty if the
// question fails.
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
