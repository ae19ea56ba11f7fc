package waiver

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/verdict"
)

// markers are the files in a site's git directory that stand for a state. While they
// are untouched it is the same lock, or the same paused operation.
var markers = map[verdict.Code][]string{
	verdict.Locked:     {"locked"},
	verdict.InProgress: {"rebase-merge", "rebase-apply", "sequencer", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG"},
}

// key names one thing that a finding is about, alike in any run that finds it. It is
// recorded, so it holds no wording. It is empty for what cannot be told from its like.
func key(f finding.Finding, item finding.Item) string {
	switch subjectOf(f.Code) {
	case refs:
		return commitKey(f.Code, f.Submodule, cmp.Or(f.Holding.Commit, item.Object))
	case files:
		deleted := strconv.FormatBool(item.State == finding.Deleted)
		return strings.Join([]string{string(f.Code), f.Site, f.Submodule, deleted, item.Object, item.Name}, "\t")
	}
	return strings.Join([]string{string(f.Code), f.Site, f.Submodule}, "\t")
}

// commitKey leaves out the ref and the site: a branch that was renamed, or checked out elsewhere, has the same commits.
func commitKey(code verdict.Code, submodule, id string) string {
	if id == "" {
		return ""
	}
	return strings.Join([]string{string(code), submodule, id}, "\t")
}

// units returns the things that a finding is about, one by one.
func units(f finding.Finding) []finding.Item {
	if subjectOf(f.Code) == sites {
		return []finding.Item{{}}
	}
	var all []finding.Item
	for _, item := range f.All {
		all = slices.AppendSeq(all, each(item))
	}
	return all
}

// commitsBehind is how many commits exist only here behind a finding's one tip.
func commitsBehind(f finding.Finding) int {
	if subjectOf(f.Code) != refs || f.Holding.Commit == "" {
		return 0
	}
	return f.Count
}

// Record lists what a run had, for a later run's request: each thing as its number of commits, a space and its key.
func Record(findings []finding.Finding) []string {
	var lines []string
	for _, f := range findings {
		for _, item := range units(f) {
			if k := key(f, item); k != "" && f.Code.Waivable() {
				lines = append(lines, strconv.Itoa(commitsBehind(f))+" "+k)
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// A Baseline is what an earlier run had.
type Baseline struct {
	// began is when that run did, in Unix nanoseconds.
	began int64
	had   map[string]int
}

// NewBaseline reads back what [Record] listed.
func NewBaseline(began int64, lines []string) Baseline {
	b := Baseline{began, map[string]int{}}
	for _, line := range lines {
		number, k, _ := strings.Cut(line, " ")
		if commits, err := strconv.Atoi(number); err == nil && k != "" {
			b.had[k] = max(b.had[k], commits)
		}
	}
	return b
}

// HadStash reports whether the earlier run found this entry of the clone's stash at risk.
func (b Baseline) HadStash(id string) bool {
	_, had := b.had[commitKey(verdict.Stash, "", id)]
	return had
}

// Untouched returns the keys of those things of a site's finding that are as the earlier
// run had them. What cannot be shown to be so is left out, and goes on blocking.
func (b Baseline) Untouched(t *inquiry.Task, site *forest.Site, f finding.Finding) []string {
	old := slices.DeleteFunc(units(f), func(item finding.Item) bool {
		// The same tip has more commits at risk once the remote has lost some.
		commits, had := b.had[key(f, item)]
		return !had || commitsBehind(f) > commits
	})
	switch {
	case len(old) == 0, subjectOf(f.Code) == refs: // an id says all there is to say of a commit
	case subjectOf(f.Code) == sites:
		if !b.siteUntouched(t, site, f) {
			return nil
		}
	case site.Tree: // without one, there are only staged versions, which are in the key
		old = b.filesUntouched(t, site, old)
	}
	var keys []string
	for _, item := range old {
		keys = append(keys, key(f, item))
	}
	return keys
}

func (b Baseline) filesUntouched(t *inquiry.Task, site *forest.Site, items []finding.Item) []finding.Item {
	var untouched []finding.Item
	for i, state := range b.look(t, site, site.Path, namesOf(items)) {
		if state == older || state == gone && items[i].State == finding.Deleted {
			untouched = append(untouched, items[i])
		}
	}
	return untouched
}

// siteUntouched is false for a state with nothing on disk to look at, such as a worktree that is out of sight.
func (b Baseline) siteUntouched(t *inquiry.Task, site *forest.Site, f finding.Finding) bool {
	var states []age
	switch {
	case markers[f.Code] != nil && site.Admin != nil:
		states = b.look(t, site, site.Admin.Dir, markers[f.Code])
	case f.Code == verdict.Filtered:
		states = b.look(t, site, site.Path, namesOf(f.All))
	case f.Code == verdict.Unaccounted, f.Code == verdict.NothingToAskThrough:
		states = b.look(t, site, site.Path, []string{"."})
	}
	return slices.Contains(states, older) && !slices.Contains(states, touched)
}

func namesOf(items []finding.Item) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.Name
	}
	return names
}

// An age says how a path stands to the earlier run.
type age int

const (
	// touched is also the age of a path that could not be looked at.
	touched age = iota
	older
	gone
)

// look returns the age of each path under dir.
func (b Baseline) look(t *inquiry.Task, site *forest.Site, dir string, names []string) []age {
	ages := make([]age, len(names))
	// A failure needs no reason of its own, since the finding then still blocks.
	for i, record := range site.Ledger().Lookup(t, probe.Changed, dir, names...).Value {
		changed, err := strconv.ParseInt(record.Text, 10, 64)
		switch {
		case record.Kind == listing.Absent:
			ages[i] = gone
		case err == nil && latest(changed) < b.began:
			ages[i] = older
		}
	}
	return ages
}

// latest allows for the file systems that round a time down, by up to two seconds.
func latest(nanoseconds int64) int64 {
	const second = 1_000_000_000
	if nanoseconds%second == 0 {
		return nanoseconds + 2*second
	}
	return nanoseconds
}
