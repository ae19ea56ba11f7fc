package dirt

import (
	"path"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/witness"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// findings are the paths found so far, by the reason they will become.
type findings struct {
	uncommitted, inGitlinks, filtered, ignored, precious group
	// ignoredFiles wait for the comparison with the main working tree, by the entry of the status that covers them.
	ignoredFiles map[string]*ignoredFiles
	// ignoredEntries has one file of each entry that is still reported after it.
	ignoredEntries []string
	setAside       []string
}

type ignoredFiles struct {
	paths []string
	from  probe.Answer
}

type item struct {
	path, note string
	// files is set for a directory that stands for that many files.
	files int
}

type group struct {
	items []item
	from  map[int]probe.Answer
}

func (g *group) add(i item, from ...probe.Answer) {
	if g.from == nil {
		g.from = map[int]probe.Answer{}
	}
	for _, a := range from {
		g.from[a.Seq] = a
	}
	g.items = append(g.items, i)
}

// take moves the item with this path into a group of its own.
func (g *group) take(rel string) group {
	i := slices.IndexFunc(g.items, func(i item) bool { return i.path == rel })
	if i < 0 {
		return group{}
	}
	taken := group{[]item{g.items[i]}, g.from}
	g.items = slices.Delete(g.items, i, i+1)
	return taken
}

// reason adds the group's reason to the ledger, and returns how many files it covers.
func (g group) reason(w *tree, r verdict.Reason, noun, where string) int {
	if len(g.items) == 0 {
		return 0
	}
	slices.SortStableFunc(g.items, func(a, b item) int { return strings.Compare(a.path, b.path) })
	g.items = slices.CompactFunc(g.items, func(a, b item) bool { return a.path == b.path })
	var names []string
	note := g.items[0].note
	for _, i := range g.items {
		if r.Count += max(1, i.files); i.note != note {
			note = ""
		}
		names = append(names, i.path)
	}
	for _, i := range g.items[:min(len(g.items), inquiry.MostItems)] {
		name := words.Name(i.path)
		if i.note != "" {
			name += " (" + i.note + ")"
		} else if i.files > 1 {
			name += " (" + words.Count(i.files, "file") + ")"
		}
		r.Items = append(r.Items, name)
	}
	if r.Summary = words.Count(r.Count, noun); note != "" {
		r.Summary += " (" + note + ")"
	}
	r.Message = r.Summary + where + ": " + words.Some(names)
	var from []probe.Answer
	for _, a := range g.from {
		from = append(from, a)
	}
	w.Add(r, from...)
	w.Files = append(w.Files, report.Files{
		Site: w.Site, Submodule: w.Submodule, Code: r.Code, Tag: r.Tag,
		Directory: w.site.Path, GitDir: w.site.Admin.Dir, Head: w.site.Admin.Head(), Paths: names,
	})
	return r.Count
}

func (w *tree) addReasons() {
	slices.Sort(w.Submodules)
	slices.Sort(w.Work.Skip)
	w.Work.Skip = slices.Compact(w.Work.Skip)
	f := &w.found
	if rel, ok := paths.Rel(w.site.Path, w.ConfigFile); ok {
		r := verdict.Reason{Code: verdict.Uncommitted, Tag: verdict.ConfigFile, Hint: "the config file cannot waive a change to itself: commit and push it"}
		w.Work.Files = f.uncommitted.take(rel).reason(w, r, "uncommitted file", ", the gate's own config")
	}
	w.Work.Files += f.uncommitted.reason(w, verdict.Reason{Code: verdict.Uncommitted}, "uncommitted file", "")
	f.inGitlinks.reason(w, verdict.Reason{
		Code: verdict.Uncommitted, Hint: "no repository can commit files there: move them out, or check the submodule out first",
	}, "uncommitted file", " in a submodule that is not checked out")
	f.precious.reason(w, verdict.Reason{
		Code: verdict.Ignored, Tag: verdict.Precious, Hint: "copy what is precious somewhere safe; git will not keep it",
	}, "precious ignored file", "")

	r := verdict.Reason{Code: verdict.Ignored, Hint: "copy out what matters, then pass --allow ignored"}
	if w.site.Main {
		r.Tag = verdict.MainIgnored
	}
	if w.IgnoredNames = w.disposableNames(); len(w.IgnoredNames) > 0 {
		r.Hint = "copy out what matters; if it can all be rebuilt, pass " + DisposableFlags(w.IgnoredNames[:min(3, len(w.IgnoredNames))])
	}
	f.ignored.reason(w, r, "ignored file", "")
	f.filtered.reason(w, verdict.Reason{
		Code: verdict.Filtered, Hint: "run git status there, which runs the filter and notes the result in the index",
	}, "filtered file", " that cannot be compared without running a clean filter")
}

// DisposableFlags spells out the flags that make these directory names disposable.
func DisposableFlags(names []string) string {
	var args []string
	for _, name := range names {
		args = append(args, "--disposable", name)
	}
	return words.Command(args...)
}

func (w *tree) disposableNames() []string {
	var names []string
	for _, file := range w.found.ignoredEntries {
		name := ""
		for dir := range paths.Upward(path.Dir(file)) {
			// A directory that ignores itself does so with a .gitignore that is ignored too.
			if w.couldBeDisposable(dir) && (w.isIgnored(dir) || w.isIgnored(dir+"/.gitignore")) {
				name = path.Base(dir)
			}
		}
		if name == "" {
			return nil
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (w *tree) claim() witness.Claim {
	c := witness.Claim{Site: w.Site, Message: "no uncommitted or ignored work"}
	slices.Sort(w.found.setAside)
	setAside := slices.Compact(w.found.setAside)
	// Unlike a reason's list this one is cut late, since it names what would be deleted unsaved.
	const most = 200
	if c.SetAside = words.Names(setAside, most); len(setAside) > most {
		c.SetAside = append(c.SetAside, "and "+words.Count(len(setAside)-most, "more disposable path"))
	}
	return c
}
