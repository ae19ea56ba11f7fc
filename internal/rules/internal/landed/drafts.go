package landed

import (
	"cmp"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
)

// tookBack reports whether a draft of the file had landed, and the branch then undid some of it.
// A merge of the tip does not carry that: from the merge base, it looks as if nothing happened.
// landed is the position of the commit with which the branch landed.
func (a *attempt) tookBack(f *fileOnTarget, landed int) answer {
	// A draft can have landed with any write up to the branch's own landing, or up to the tip's time.
	early := 0
	for i, w := range f.writes {
		if a.Exhaustive || w.time <= a.tipTime+clockDrift || w.position >= landed {
			early = i + 1
		}
	}
	result := no
	for _, draft := range f.drafts() {
		result = result.or(a.tookBackDraft(f, draft, early))
	}
	return result
}

// tookBackDraft compares the draft's lines with the first few writes, and the draft as a whole with all of them.
func (a *attempt) tookBackDraft(f *fileOnTarget, draft parse.Content, early int) answer {
	// rest is all that the branch did to the file after the draft.
	rest := change{draft, f.net.to}
	since := 0
	if at := f.settledAt(early); at == 0 && f.merged {
		since = 1 // nothing came before it
	} else if at >= 0 {
		switch merged := a.merger.merge(f.writes[at].After, rest, f.writes[at].After, true); {
		case merged.expected == waiting:
			return waiting
		case merged.expected == yes:
			since = at + 1
		case merged.clean:
			return yes // the target has lines of the draft that the tip has not
		}
	}
	last, found := a.lastWriteWith(f, draft, since, early)
	if found != yes {
		return found
	}
	followed := no
	for _, w := range f.writes[last:] {
		followed = followed.or(a.merger.contains(w.After, rest))
	}
	return followed.not()
}

// settledAt returns the index of the write that should agree with the tip, or -1.
func (f *fileOnTarget) settledAt(early int) int {
	if f.changed() {
		return f.arrived
	}
	return early - 1
}

// lastWriteWith finds the newest write, from an index on, that has a change of the draft which the tip lacks.
func (a *attempt) lastWriteWith(f *fileOnTarget, draft parse.Content, since, early int) (int, answer) {
	changes := []change{{f.net.from, draft}}
	for _, step := range f.steps {
		if step.to == draft && !slices.Contains(changes, step) {
			changes = append(changes, step)
		}
	}
	last, unsure := -1, no
	for i := since; i < len(f.writes); i++ {
		has := answerOf(f.writes[i].After == draft)
		for _, c := range changes {
			if has == yes || i >= early {
				break
			}
			if in := a.merger.contains(f.writes[i].After, c); in == yes {
				has = has.or(a.merger.contains(f.net.to, c).not())
			} else {
				has = has.or(in)
			}
		}
		if has == yes {
			last = i
		} else {
			unsure = unsure.or(has)
		}
	}
	if unsure != no {
		return last, unsure
	}
	return last, answerOf(last >= 0)
}

// everyStepArrived reports whether the change of each commit is on the target. One that is not
// settles it, so the files with the most steps go first, and each batch asks about a few more.
func (a *attempt) everyStepArrived() answer {
	files := slices.SortedStableFunc(slices.Values(a.files), func(x, y *fileOnTarget) int { return cmp.Compare(len(y.steps), len(x.steps)) })
	a.stepsAtOnce = a.stepsAtOnce*4 + 1
	all, open := yes, 0
	for _, f := range files {
		for _, step := range slices.Backward(f.steps) {
			arrived := a.stepArrived(f, step)
			all = all.and(arrived)
			if arrived == waiting {
				open++
			}
			if all == no || open == a.stepsAtOnce {
				return all
			}
		}
	}
	return all
}

// stepArrived looks in the write with which the file landed and, as after a rebase, in those just before.
func (a *attempt) stepArrived(f *fileOnTarget, step change) answer {
	if step == f.net || slices.ContainsFunc(f.writes, func(w write) bool { return w.After == step.to }) {
		return yes
	}
	end := f.settledAt(len(f.writes)) + 1
	for _, w := range slices.Backward(f.writes[max(0, end-len(f.steps)):end]) {
		if w.time < a.earliest {
			break
		}
		if arrived := a.merger.contains(w.After, step); arrived != no {
			return arrived
		}
	}
	return no
}
