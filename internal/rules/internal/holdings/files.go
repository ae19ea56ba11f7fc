package holdings

import (
	"regexp"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/checkpoints"
	"github.com/converge-gate/converge-gate/internal/rules/internal/dirt"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/secret"
	"github.com/converge-gate/converge-gate/probe"
)

// Why a file is left out, beside the kinds of likely secret.
const (
	// A file is put under such a flag to keep its edits out of commits, often because they hold a password.
	flagged  = "an edit under skip-worktree or assume-unchanged"
	output   = "an environment or build output"
	unlisted = "a directory that could not be listed"
	waived   = "waived"

	inHome       = "untracked in a home directory"
	hiddenByUser = "untracked, which status.showUntrackedFiles hides"
)

// A tree is a working tree with what may be done with each of its changes.
type tree struct {
	site    *forest.Site
	found   dirt.Result
	changes []finding.Change
	// waivers say which of its files do not count.
	waivers waivedFiles
	// trackedOnly says why no untracked file is staged, if none is.
	trackedOnly string
	// exactCase is set when core.ignoreCase is on, and the file system does not ignore case.
	exactCase bool
	// asked has a reason for each question that failed.
	asked *inquiry.Ledger
}

// screen marks the changes that must not be committed.
func (l *Lister) screen(t *inquiry.Task, w *tree) {
	var sizes map[string]int64
	var stats map[string]parse.Stat
	if l.showsNoUntracked() {
		w.trackedOnly = hiddenByUser
	}
	l.askAboutTop(t, w)
	t.Together(
		func(t *inquiry.Task) { stats = checkpoints.Stat(t, w.asked, w.site, w.namesToAdd()) },
		func(t *inquiry.Task) { sizes = w.stagedSizes(t) },
	)
	var names []string
	for _, c := range w.changes {
		names = append(names, c.Name)
	}
	outputs := outputsAmong(names)
	for _, dir := range w.found.Work.Output {
		outputs[dir] = true
	}
	underFlag := graph.Set{}
	for _, name := range w.found.Work.Hidden {
		underFlag[name] = true
	}
	for i := range w.changes {
		c := &w.changes[i]
		byName := secretByName(c.Name)
		if byName == "" && within(outputs, c.Name) {
			byName = output
		}
		if c.HasStagedContent() {
			c.WhyStaged = byName
		}
		if slices.ContainsFunc(c.Staged, func(v parse.Content) bool { return sizes[v.ID] > finding.LargestFile }) {
			c.WhyStaged = finding.TooLarge
		}
		switch stat := stats[c.Name]; {
		case w.waivers.leaveOut(*c):
			c.Why = waived
			if len(c.Staged) > 0 {
				c.WhyStaged = waived
			}
		case underFlag[c.Name]:
			c.Why = flagged
		case c.WhyStaged != "":
			c.Why = c.WhyStaged
		case c.Deleted || !c.OnDisk:
		case byName != "":
			c.Why = byName
		case !c.Tracked && w.trackedOnly != "":
			c.Why = w.trackedOnly
		case strings.HasSuffix(c.Name, "/"), stat.Kind == listing.Denied:
			c.Why = unlisted
		case stat.Size > finding.LargestFile:
			c.Why = finding.TooLarge
		}
	}
}

// secretByName goes by the current list under any version of the rules: it asks nothing, and an old transcript's remedy is shown too.
func secretByName(name string) string {
	if kind := secret.ByName(strings.TrimSuffix(name, "/")); kind != "" {
		return finding.LikelySecret + kind
	}
	return ""
}

// namesToAdd returns the files whose size matters. A home directory can have millions that do not.
func (w *tree) namesToAdd() []string {
	var names []string
	for _, c := range w.changes {
		if c.OnDisk && !c.Deleted && !strings.HasSuffix(c.Name, "/") && (c.Tracked || w.trackedOnly == "") {
			names = append(names, c.Name)
		}
	}
	return names
}

func (w *tree) stagedSizes(t *inquiry.Task) map[string]int64 {
	blobs := graph.Set{}
	for _, c := range w.changes {
		for _, v := range c.Staged {
			if v.ID != "" && v.Mode != parse.GitlinkMode {
				blobs[v.ID] = true
			}
		}
	}
	ids, sizes := blobs.Sorted(), map[string]int64{}
	if len(ids) == 0 {
		return sizes
	}
	if got := inquiry.Get(t, w.asked, w.site.Git().Question(probe.Sizes, ids...), parse.Counted(len(ids), parse.ObjectSizes)); got.OK {
		for i, size := range got.Value {
			sizes[ids[i]] = size
		}
	}
	return sizes
}

func (l *Lister) showsNoUntracked() bool {
	return len(l.config.All("status", "", "showuntrackedfiles")) > 0 && !l.config.Bool("status", "", "showuntrackedfiles")
}

// anyHome matches where the usual systems keep anyone's home, such as that of the user who ran sudo.
var anyHome = regexp.MustCompile(`^(/root|/home/[^/]+|(.:)?/Users/[^/]+)$`)

// askAboutTop asks what decides how untracked files may be added.
func (l *Lister) askAboutTop(t *inquiry.Task, w *tree) {
	if w.trackedOnly != "" || !slices.ContainsFunc(w.changes, func(c finding.Change) bool { return c.OnDisk && !c.Tracked }) {
		return
	}
	// A home that cannot be read is not the directory that was just read.
	home := w.site.Ledger().Resolve(t, "~")
	if home.Value.Text == w.site.Path || anyHome.MatchString(w.site.Path) {
		w.trackedOnly = inHome
	} else if home.Answer.State != probe.Answered {
		w.asked.Unreadable("the home directory", home.Answer)
	}
	if l.config.Bool("core", "", "ignorecase") {
		w.exactCase = w.asked.Lookup(t, probe.Kinds, w.site.Path, ".GIT").Value[0].Kind == listing.Absent
	}
}

// withheld returns the changes of which some version is left out. The report lists the waived ones already.
func (w *tree) withheld() []finding.Withheld {
	var all []finding.Withheld
	for _, c := range w.changes {
		if c.Why != "" && c.Why != waived {
			all = append(all, finding.Withheld{Name: c.Name, Why: c.Why})
		}
	}
	return all
}

// hasSavable reports whether a commit would save something that is at risk.
func (w *tree) hasSavable() bool {
	return slices.ContainsFunc(w.changes, func(c finding.Change) bool { return c.AtRisk && c.Savable() })
}

// mostlyDeletions reports whether a checkpoint would be more of a wipe than of an edit.
func (w *tree) mostlyDeletions() bool {
	lead := 0
	for _, c := range w.changes {
		switch {
		case !c.Savable():
		case c.Deleted:
			lead++
		default:
			lead--
		}
	}
	return lead > 0
}
