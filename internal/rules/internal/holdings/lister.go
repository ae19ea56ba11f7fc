package holdings

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/checkpoints"
	"github.com/converge-gate/converge-gate/internal/rules/internal/dirt"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/reach"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// A Survey is what the four questions found in one repository.
type Survey struct {
	Forest  *forest.Forest
	Commits *reach.Result
	// Files are those of the sites in scope.
	Files map[*forest.Site]dirt.Result
	// Around are the sites that would have a change to commit once a submodule's files were.
	Around []*forest.Site
	// Findings are those of the whole reading, with the waivers applied.
	Findings []finding.Finding
	// PushTo, if set, is the remote that everything goes to.
	PushTo string
}

// A Lister knows what may be pushed of one repository, and where to.
type Lister struct {
	Survey
	// config has all settings but those of the branches, of which there can be thousands.
	config   parse.Config
	branches map[string]parse.Config
	targets  graph.Set
	// checkouts counts the indexes that each branch is checked out in.
	checkouts map[string]int
	// provable is set if a remedy's checkpoint proves uncommitted files, so that they need not be committed.
	provable bool

	places     map[string]*destination
	trees      map[*forest.Site]*tree
	departures map[*destination]*departure
	// stashed has the files that must not be published, by the commit of a stash entry that has them.
	stashed map[string][]finding.Withheld
	// discarded has the same for the commits that only a reflog reaches.
	discarded map[string][]finding.Withheld
	// asked has a reason for each question about commits that failed. That costs the remedies, and changes no verdict.
	asked *inquiry.Ledger
	// diverted are the branches that must not be pushed under their own names.
	diverted graph.Set
}

// Ask finds out what must be held back. It asks nothing if nothing is at risk.
func Ask(t *inquiry.Task, s Survey) *Lister {
	l := &Lister{
		Survey: s, branches: map[string]parse.Config{}, targets: graph.Set{}, checkouts: map[string]int{},
		provable: !checkpoints.UsesLFS(s.Forest),
		places:   map[string]*destination{}, trees: map[*forest.Site]*tree{}, departures: map[*destination]*departure{},
		asked: s.Forest.Root.Ledger(), diverted: graph.Set{},
	}
	for _, setting := range s.Forest.Config.Value.FromFiles() {
		if setting.Section == "branch" {
			l.branches[setting.Sub] = append(l.branches[setting.Sub], setting)
		} else {
			l.config = append(l.config, setting)
		}
	}
	for _, ref := range s.Commits.Targets {
		l.targets[ref] = true
	}
	for _, site := range s.Forest.Known() {
		if site.Admin.Branch != "" && site.Admin.Has("index") {
			l.checkouts[site.Admin.Branch]++
		}
	}
	trees, order, entries := l.gather()
	t.Together(func(t *inquiry.Task) { inquiry.Each(t, trees, l.screen) }, func(t *inquiry.Task) {
		if len(order) == 0 {
			return
		}
		var replaced graph.Set
		t.Together(
			func(t *inquiry.Task) { replaced = l.replacedValues(t) },
			func(t *inquiry.Task) { l.stashed = l.screenStash(t, entries) },
			func(t *inquiry.Task) { l.discarded = l.screenDiscarded(t) },
		)
		inquiry.Each(t, order, func(t *inquiry.Task, d *departure) { l.screenHistory(t, d, replaced) })
	})
	for _, w := range trees {
		if w.mostlyDeletions() && !l.leavesBranch(w) {
			l.diverted[w.site.Admin.Branch] = true
		}
	}
	return l
}

// gather returns what is at risk: the working trees, the commits by their destination, and the stash entries.
func (l *Lister) gather() (trees []*tree, order []*departure, entries graph.Set) {
	depart := func(ref, commit string) {
		if commit == "" {
			return
		}
		way := l.routeOf(ref)
		d := l.departures[way.destination]
		if d == nil {
			d = &departure{to: way.destination, tips: graph.Set{}}
			l.departures[way.destination] = d
			order = append(order, d)
		}
		d.tips[commit] = true
		d.unchosen = d.unchosen || !way.chosen
	}
	for _, site := range l.Forest.Sites {
		found, asked := l.Files[site]
		if asked && (hasWork(found) || slices.Contains(l.Around, site)) {
			w := &tree{site: site, found: found, changes: checkpoints.Changes(site, found), asked: site.Ledger()}
			w.waivers = waivedAmong(l.Findings, l.Forest.WorktreeID(site))
			l.trees[site] = w
			trees = append(trees, w)
			depart(site.Admin.Branch, site.Admin.Head())
		}
	}
	entries = graph.Set{}
	for _, tip := range l.Commits.Tips {
		if !isSavable(tip) {
			continue
		}
		depart(branchOf(tip), tip.ID)
		if tip.Kind == report.StashHolding {
			entries[tip.ID] = true
		}
		if tip.Code == verdict.Squashed {
			l.diverted[tip.Ref] = true // its name on the remote was deleted, or has been reviewed
		}
	}
	return trees, order, entries
}

// hasWork reports whether a working tree has files at risk, or files that may be.
func hasWork(found dirt.Result) bool {
	return slices.ContainsFunc(found.Reasons, func(r finding.Finding) bool {
		return r.Code == verdict.Filtered || r.Holding.Kind == report.WorktreeHolding
	})
}

// isSavable reports whether a tip is a holding at risk. The trash's pins are never pushed.
func isSavable(tip *reach.Tip) bool {
	isHolding := tip.Kind != report.RefHolding || tip.Code == verdict.Unpushed
	return isHolding && tip.Disposition == report.LocalOnly && !strings.HasPrefix(tip.Ref, "refs/converge-gate/")
}

func branchOf(tip *reach.Tip) string {
	if tip.Kind == report.BranchHolding {
		return tip.Ref
	}
	return ""
}

func (l *Lister) savingOfTip(tip *reach.Tip) *finding.Saving {
	way := l.routeOf(branchOf(tip))
	s := &finding.Saving{To: way.Destination, Leaf: checkpoints.TipLeaf(tip), AnnotatedTag: tip.TagObject != ""}
	s.Refusal, s.Blockers = l.judgeCommit(way, tip.ID)
	return s
}

func (l *Lister) savingOfTree(w *tree) *finding.Saving {
	way := l.routeOf(w.site.Admin.Branch)
	s := &finding.Saving{To: way.Destination, Leaf: checkpoints.TreeLeaf(w.site), Changes: w.waivers.without(w.changes)}
	s.Refusal, s.Blockers = l.judgeCommit(way, w.site.Admin.Head())
	if !w.asked.Settled() {
		s.Refusal = unanswered(w.asked)
	}
	return s
}
