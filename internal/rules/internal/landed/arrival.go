package landed

import (
	"cmp"
	"slices"

	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
)

// How far two machines' clocks are taken to differ, in seconds: as a rule, and with a wrong time zone.
const (
	clockDrift = 60 * 60
	wrongClock = 24 * clockDrift
)

// An attempt is the test of one branch against one target. It runs again after each batch of merges.
type attempt struct {
	*comparison
	branch  *branch
	target  string
	files   []*fileOnTarget
	tipTime int64
	// earliest is the time before which no commit is taken for the landing.
	earliest int64
	// covers counts, for each commit, how many of the branch's changed files it wrote.
	covers map[string]int
	// changed counts those files.
	changed int
	// stepsAtOnce is how many single commits' changes the next batch may ask about.
	stepsAtOnce int
	whole       bool
	// apart is set if the target lacks the commit that the branch grew from. A version there can then
	// seem to have the change only because it never had what the change undoes, as with a revert.
	apart bool
}

// A fileOnTarget is a file, and what one target wrote to it since the branch left.
type fileOnTarget struct {
	*file
	// writes come with the oldest first.
	writes []write
	// arrived is the index of the write with which the net change arrived, or -1.
	arrived int
	// merged is set if that write added the net change and nothing else.
	merged bool
}

func (c *comparison) newAttempt(b *branch, target string) *attempt {
	a := &attempt{comparison: c, branch: b, target: target, tipTime: b.Range.Commit(b.head).Time, covers: map[string]int{}}
	if !c.Exhaustive {
		// A landing is no older than what it lands.
		a.earliest = a.tipTime - wrongClock
	}
	a.apart = !c.trunk.grewFrom(target, b.bases[0])
	under, before := c.trunk.reachedBy(target), c.trunk.history.Mark(b.bases...)
	for _, f := range sorted(b.files) {
		var writes []write
		for _, w := range f.later {
			if under.Has(w.position) && !before.Has(w.position) {
				writes = append(writes, w)
			}
		}
		sortOldestFirst(writes)
		on := &fileOnTarget{file: f, writes: writes, arrived: -1}
		a.files = append(a.files, on)
		if !f.changed() {
			continue
		}
		if hadItAlready := a.apart && len(writes) > 0 && writes[0].Before == f.net.to; !hadItAlready {
			on.arrived = slices.IndexFunc(writes, func(w write) bool { return w.After == f.net.to && !w.formerName })
		}
		a.changed++
		for _, w := range writes {
			a.covers[w.commit]++
		}
	}
	return a
}

func (a *attempt) run() answer {
	if arrived := a.findArrivals(); arrived != yes {
		return arrived
	}
	takenBack := no
	landed := a.trunk.position(a.lastArrival())
	for _, f := range a.files {
		takenBack = takenBack.or(a.tookBack(f, landed))
	}
	whole := a.everyStepArrived()
	if takenBack == no && whole == waiting {
		return waiting
	}
	a.whole = whole == yes
	return takenBack.not()
}

// arrivals returns the commits with which the files arrived.
func (a *attempt) arrivals() graph.Set {
	commits := graph.Set{}
	for _, f := range a.files {
		if f.changed() {
			commits[f.writes[f.arrived].commit] = true
		}
	}
	return commits
}

// lastArrival returns the newest of them.
func (a *attempt) lastArrival() string {
	commits := a.arrivals().Sorted()
	a.trunk.sortNewestFirst(commits)
	return commits[0]
}

// findArrivals tries the likeliest write of every file, which nearly always settles it. Then it tries the
// other writes, at first only those of the file that has the fewest: one file that never arrived is enough.
func (a *attempt) findArrivals() answer {
	open := slices.DeleteFunc(slices.Clone(a.files), func(f *fileOnTarget) bool { return !f.changed() || f.arrived >= 0 })
	candidates := map[*fileOnTarget][]int{}
	for _, f := range open {
		candidates[f] = a.candidates(f)
		if len(candidates[f]) == 0 {
			return no
		}
	}
	first := yes
	for _, f := range open {
		if a.findArrival(f, candidates[f][:1]) == waiting {
			first = waiting
		}
	}
	open = slices.DeleteFunc(open, func(f *fileOnTarget) bool { return f.arrived >= 0 })
	if first == waiting || len(open) == 0 {
		return first
	}
	rarest := slices.MinFunc(open, func(x, y *fileOnTarget) int { return cmp.Compare(len(candidates[x]), len(candidates[y])) })
	all := a.findArrival(rarest, candidates[rarest])
	if all == no || all == waiting {
		return all
	}
	for _, f := range open {
		all = all.and(a.findArrival(f, candidates[f]))
	}
	return all
}

// candidates returns the indexes of the writes that may be a file's landing, the likeliest first:
// those of the commits that wrote most of the branch's files, and of these the oldest.
func (a *attempt) candidates(f *fileOnTarget) []int {
	const most = 16
	var found []int
	for i, w := range f.writes {
		if w.time >= a.earliest && !w.formerName {
			found = append(found, i)
		}
	}
	if len(found) == 0 {
		return nil
	}
	latest := found[len(found)-1]
	slices.SortStableFunc(found, func(x, y int) int { return cmp.Compare(a.covers[f.writes[y].commit], a.covers[f.writes[x].commit]) })
	if len(found) > most && !a.Exhaustive {
		// Whenever it arrived, the latest version may still have it.
		return append(found[:most], latest)
	}
	return found
}

// findArrival records the first of the candidates that is the merge of the file's net change, or already has it.
func (a *attempt) findArrival(f *fileOnTarget, candidates []int) answer {
	result := no
	for _, i := range candidates {
		w := f.writes[i]
		arrived := no
		f.merged = false
		if a.GitMerges && a.covers[w.commit] >= a.changed {
			arrived = a.merger.makes(w.Before, f.net, w.After)
			f.merged = arrived == yes
		}
		// After a rebase, no one write is the merge of the whole change.
		if arrived == no {
			arrived = a.merger.contains(w.After, f.net)
		}
		// Where having the change proves too little, the writes must have made it.
		if arrived == yes && !f.merged && (a.branch.Exact || a.apart) {
			arrived = no
			for _, first := range f.writes[max(0, i+1-len(f.steps)) : i+1] {
				arrived = arrived.or(a.merger.makes(first.Before, f.net, w.After))
			}
		}
		if arrived == yes {
			f.arrived = i
			return yes
		}
		result = result.or(arrived)
	}
	return result
}
