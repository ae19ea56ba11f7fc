package landed

import (
	"cmp"
	"slices"

	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
)

// These are the allowances for the clocks of two machines, in seconds. clockDrift covers an ordinary
// difference, and wrongClock covers a wrong time zone.
const (
	clockDrift = 60 * 60
	wrongClock = 24 * clockDrift
)

// An attempt compares one branch with one target. It is run again after each batch of merges, until it has
// an answer.
type attempt struct {
	*comparison
	branch  *branch
	target  string
	files   []*fileOnTarget
	tipTime int64
	// earliest is the time before which a commit is too old to be a candidate for the landing.
	earliest int64
	// filesWritten counts, for each commit of the target, how many of the branch's changed files it wrote.
	filesWritten map[string]int
	// changedFiles is the number of files that have a net change.
	changedFiles int
	// stepsAtOnce limits how many steps everyStepArrived may ask about in the next batch.
	stepsAtOnce int
	// everyCommit becomes [Landing.EveryCommit].
	everyCommit bool
	// targetLacksBase is set if the newest base of the branch is not an ancestor of the target:
	//
	//	      R    undo
	//	     /
	//	O---X      origin/main
	//	 \
	//	  D        origin/develop
	//
	// R reverts X, which develop never had. So the files on develop match those of R by accident. In such a
	// case the attempt requires a commit on the target that really made the change.
	targetLacksBase bool
}

// A fileOnTarget is a file of the branch, with the writes that one target made to it since the fork.
type fileOnTarget struct {
	*file
	// writes has the oldest first.
	writes []write
	// arrived is the index of the write with which the net change arrived, or -1 if none was found yet.
	arrived int
	// onlyNetChange is set if that write is known to have made the net change and nothing else.
	onlyNetChange bool
}

// newAttempt picks the writes that can be part of a landing: those in commits that the target reaches and
// that no base of the branch reaches.
//
//	      A---B    login
//	     /
//	O---P---Q---S  origin/main
//
// The writes of Q and S count, and those of O and P do not. If one of them wrote exactly the version that
// B has, the file has arrived, and no merge is needed to show it.
func (c *comparison) newAttempt(b *branch, target string) *attempt {
	a := &attempt{comparison: c, branch: b, target: target, tipTime: b.Range.Commit(b.head).Time, filesWritten: map[string]int{}}
	if !c.Exhaustive {
		// A squash or a rebase is committed after the commits that it copies.
		a.earliest = a.tipTime - wrongClock
	}
	a.targetLacksBase = !c.history.hasAncestor(target, b.bases[0])
	onTarget, beforeFork := c.history.reachedBy(target), c.history.commits.Mark(b.bases...)
	for _, f := range sorted(b.files) {
		var writes []write
		for _, w := range f.targetWrites {
			if onTarget.Has(w.position) && !beforeFork.Has(w.position) {
				writes = append(writes, w)
			}
		}
		sortOldestFirst(writes)
		on := &fileOnTarget{file: f, writes: writes, arrived: -1}
		a.files = append(a.files, on)
		if !f.changed() {
			continue
		}
		// If the target had this version before its first write, coming back to it does not make the change.
		if hadItAlready := a.targetLacksBase && len(writes) > 0 && writes[0].Before == f.net.to; !hadItAlready {
			on.arrived = slices.IndexFunc(writes, func(w write) bool { return w.After == f.net.to && !w.formerName })
		}
		a.changedFiles++
		for _, w := range writes {
			a.filesWritten[w.commit]++
		}
	}
	return a
}

// run reports whether the branch has landed on the target: every file has arrived, and no draft was taken
// back.
func (a *attempt) run() answer {
	if arrived := a.findArrivals(); arrived != yes {
		return arrived
	}
	takenBack := no
	landed := a.history.position(a.lastArrival())
	for _, f := range a.files {
		takenBack = takenBack.or(a.tookBack(f, landed))
	}
	everyCommit := a.everyStepArrived()
	if takenBack == no && everyCommit == waiting {
		return waiting
	}
	a.everyCommit = everyCommit == yes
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

// lastArrival returns the newest commit with which a file arrived.
func (a *attempt) lastArrival() string {
	commits := a.arrivals().Sorted()
	a.history.sortNewestFirst(commits)
	return commits[0]
}

// findArrivals reports whether every changed file has arrived. To keep the number of merges low, it goes
// in three rounds:
//
//  1. Try the likeliest write of each file. That nearly always settles a branch that has landed.
//  2. Try all candidates of the remaining file that has the fewest. One file that never arrived is enough
//     to rule the branch out.
//  3. Try all candidates of all remaining files.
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

// candidates returns the indexes of the writes with which a file may have arrived, the likeliest first. A
// commit is likelier the more of the branch's files it wrote. Among equals, the older comes first.
//
//	O---P---S---T    origin/main
//
// Say the branch changed a.go and b.go. P and T wrote only a.go, and S wrote both. The order for a.go is
// then S, P, T.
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
	slices.SortStableFunc(found, func(x, y int) int {
		return cmp.Compare(a.filesWritten[f.writes[y].commit], a.filesWritten[f.writes[x].commit])
	})
	if len(found) > most && !a.Exhaustive {
		// If the change arrived with a write that is cut off here, the latest version may still have it.
		return append(found[:most], latest)
	}
	return found
}

// findArrival looks for the first candidate with which the file's net change arrived, and records it in f.
// A write passes in one of two ways:
//
//	  A---B          login
//	 /
//	O---M---S        a squash
//	     \
//	      A'---B'    a rebase
//
// Merging the net change into the version of M gives exactly the version of S, so S made the change. After
// a rebase no single commit made all of it, but the version of B' contains it: merging the net change into
// that version changes nothing.
func (a *attempt) findArrival(f *fileOnTarget, candidates []int) answer {
	result := no
	for _, i := range candidates {
		w := f.writes[i]
		arrived := no
		f.onlyNetChange = false
		// Only a commit that wrote all the changed files can be the squash.
		if a.GitMerges && a.filesWritten[w.commit] >= a.changedFiles {
			arrived = a.merger.madeChange(w.Before, f.net, w.After)
			f.onlyNetChange = arrived == yes
		}
		if arrived == no {
			arrived = a.merger.contains(w.After, f.net)
		}
		// A version can contain the change by accident (see targetLacksBase), or contain more than the change (see
		// [Work.NothingMore]). In those cases, require that the last few writes together made exactly the change,
		// as A' and B' do. A rebase has at most one write for each step.
		if arrived == yes && !f.onlyNetChange && (a.branch.NothingMore || a.targetLacksBase) {
			arrived = no
			for _, first := range f.writes[max(0, i+1-len(f.steps)) : i+1] {
				arrived = arrived.or(a.merger.madeChange(first.Before, f.net, w.After))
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
