package reach

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/rules/internal/evidence"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/landed"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// A lookout is the search for one tip's content on some branches of the remotes.
type lookout struct {
	*landed.Work
	places []evidence.Target
	// lands is set for targets. Content that is found on the tip's own upstream is safe, and has not landed.
	lands bool
}

// compareContent finds the tips whose work is on a remote under other commit ids.
// If git refuses they stay as they were, which is still true.
func (j *judge) compareContent(t *inquiry.Task, tips []*Tip) {
	var all []*landed.Work
	lookouts := map[*Tip][]lookout{}
	upstreams := j.upstreams()
	for _, tip := range tips {
		add := func(places []evidence.Target, commits *graph.Graph, lands bool) {
			work := &landed.Work{Tip: tip.ID, Range: commits, Exact: !lands, Stash: tip.Kind == report.StashHolding}
			for _, place := range places {
				work.Targets = append(work.Targets, place.ID)
			}
			if len(places) > 0 && commits.Has(tip.ID) {
				all = append(all, work)
				lookouts[tip] = append(lookouts[tip], lookout{work, places, lands})
			}
		}
		if tip.Kind == report.StashHolding {
			add(j.targetsFor(tip), j.local, true)
		} else {
			add(j.targetsFor(tip), j.offTargets, true)
		}
		add(j.upstreamsOf(tip, upstreams), j.local, false)
	}
	l := j.forest.Root.Ledger()
	j.search(l).Find(t, all)
	if !l.Settled() {
		j.note("unpushed commits were not compared with the default branch by content: " + l.Reasons[0].Message)
	}
	for _, tip := range tips {
		j.takeLandings(tip, lookouts[tip], l)
	}
}

func (j *judge) search(l *inquiry.Ledger) landed.Search {
	return landed.Search{
		Git: j.git, Ledger: l, GitMerges: j.options.Git.AtLeast(2, 38),
		Exhaustive: j.options.Exhaustive, Partial: j.forest.Config.Value.Partial(),
	}
}

// upstreams returns the tracking ref that the config gives each branch.
func (j *judge) upstreams() map[string]string {
	remoteOf, tracking := map[string]string{}, map[string]string{}
	config := j.forest.Config.Value
	for _, s := range config {
		if s.Section == "branch" && s.Key == "remote" {
			remoteOf[s.Sub] = s.Value
		}
	}
	for _, s := range config {
		for _, m := range j.remotes {
			if s.Section == "branch" && s.Key == "merge" && m.Name == remoteOf[s.Sub] {
				tracking[s.Sub] = m.Tracking(s.Value)
			}
		}
	}
	return tracking
}

// upstreamsOf returns the remote branches that are the tip's own: its upstream, and those of its name.
func (j *judge) upstreamsOf(tip *Tip, upstreams map[string]string) []evidence.Target {
	if tip.branch == "" {
		return nil
	}
	names := graph.Set{upstreams[tip.branch]: true}
	for _, m := range j.remotes {
		names[m.Tracking("refs/heads/"+tip.branch)] = true
	}
	var own []evidence.Target
	for _, name := range names.Sorted() {
		isTarget := slices.ContainsFunc(j.targetsFor(tip), func(target evidence.Target) bool { return target.Ref == name })
		if branch, known := j.evidence.Branch(name); known && !isTarget {
			own = append(own, branch)
		}
	}
	return own
}

// takeLandings gives a tip the best that its lookouts found.
func (j *judge) takeLandings(tip *Tip, lookouts []lookout, l *inquiry.Ledger) {
	undecided := false
	for _, found := range lookouts {
		undecided = undecided || found.Undecided
		landing := found.Landing
		// What is staged in a stash entry is no draft: it is a version that someone kept on purpose.
		if landing == nil || landing.Whole && !j.options.ByContent || !landing.Whole && found.Stash {
			continue
		}
		place := found.places[slices.Index(found.Targets, landing.Target)]
		disposition := report.Published
		if found.lands {
			tip.LandedOn = place.Name
		}
		if found.lands && place.Default {
			disposition = report.Integrated
		}
		tip.from = append(tip.from, l.Answers...)
		j.restOn(tip, landing.Commit)
		if tip.Disposition == report.LocalOnly && (landing.Whole || tip.Code != verdict.Squashed) {
			tip.arrived(landing.Commit, place.RestsOn, landing.Whole, disposition)
		}
	}
	if undecided && tip.Code == verdict.Unpushed && j.forest.Config.Value.Partial() {
		tip.Disposition = report.Undetermined
		tip.Code = verdict.GitRefused
		tip.from = append(tip.from, l.Answers...)
	}
}

// arrived records that the tip's content is in a commit of a remote's branch.
func (tip *Tip) arrived(commit, branch string, whole bool, d report.Disposition) {
	tip.restsOn = "its content landed in " + words.Short(commit) + " on " + branch
	if !whole {
		tip.Code = verdict.Squashed
		return
	}
	tip.proveByContent(d, tip.restsOn)
}

// proveByContent clears a tip whose commits are only here, and whose content is not.
func (tip *Tip) proveByContent(d report.Disposition, restsOn string) {
	tip.place(d, restsOn)
	tip.Code = ""
	tip.byContent = true
	tip.Message = tip.restsOn + "; only its commit messages exist only here"
}
