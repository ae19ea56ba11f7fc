package reach

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/parse"
	"github.com/converge-gate/converge-gate/probe"
)

func (f *file) changed() bool { return f.base != f.tip }

// lastCopy returns the index of the newest landing that is one of the branch's own versions.
func (f *file) lastCopy() int {
	i := slices.IndexFunc(f.later, func(l landing) bool { return slices.Contains(f.versions, l.Content) })
	if i < 0 {
		return len(f.later)
	}
	return i
}

// endsOnTip reports whether, of the branch's versions, the tip's was the last to land.
func (f *file) endsOnTip() bool {
	i := f.lastCopy()
	return i < len(f.later) && f.later[i].Content == f.tip
}

// whollyLanded reports whether no version of the file is only here.
func (f *file) whollyLanded() bool {
	return f.endsOnTip() && !slices.ContainsFunc(f.versions, func(v parse.Content) bool {
		return !slices.ContainsFunc(f.later, func(l landing) bool { return l.Content == v })
	})
}

// candidates returns the landings into which the branch's change may have been
// merged: those newer than its last copy, or the newest and oldest of very many.
func (f *file) candidates() []landing {
	const half = 128
	later := f.later[:f.lastCopy()]
	if len(later) > 2*half {
		return slices.Concat(later[:half], later[len(later)-half:])
	}
	return later
}

// A merge asks whether merging the change from..to into a later version would change nothing.
type merge struct{ from, to, into parse.Content }

func (m merge) textual() bool {
	regular := func(c parse.Content) bool { return strings.HasPrefix(c.Mode, "100") }
	return regular(m.from) && regular(m.to) && regular(m.into) && m.from.ID != m.to.ID
}

// merges holds git's answers: 'y', 'n', or '?' where it could not compare.
type merges map[merge]byte

// carried reports whether the change is known to be in the later version.
func (answers merges) carried(m merge) bool {
	modeCarried := m.from.Mode == m.to.Mode || m.into.Mode == m.to.Mode
	return m.to == m.into || modeCarried && (m.from.ID == m.to.ID && m.into.ID != "" || answers[m] == 'y')
}

// undone reports whether a landing has a draft's change that the branch later took back.
func (f *file) undone(answers merges, l landing) bool {
	return slices.ContainsFunc(f.versions, func(draft parse.Content) bool {
		return draft != f.tip && draft != f.base &&
			answers.carried(merge{f.base, draft, l.Content}) && !answers.carried(merge{draft, f.tip, l.Content})
	})
}

// arrival reports whether the file's net change is on the default branch with
// nothing of the branch's undone since, and where it landed if it has a change.
func (f *file) arrival(answers merges) (*landing, bool) {
	if f.endsOnTip() {
		return &f.later[f.lastCopy()], true
	}
	if !f.changed() {
		return nil, f.lastCopy() == len(f.later) && !slices.ContainsFunc(f.candidates(), func(l landing) bool { return f.undone(answers, l) })
	}
	for _, l := range slices.Backward(f.candidates()) {
		if answers.carried(merge{f.base, f.tip, l.Content}) && !f.undone(answers, l) {
			return &l, true
		}
	}
	return nil, false
}

// netTests are the merges that show whether the net change arrived at all.
func (f *file) netTests() []merge {
	var tests []merge
	if f.changed() && !f.endsOnTip() {
		for _, l := range f.candidates() {
			tests = append(tests, merge{f.base, f.tip, l.Content})
		}
	}
	return tests
}

// undoTests are all the merges that arrival looks at.
func (f *file) undoTests() []merge {
	tests := f.netTests()
	if !f.endsOnTip() {
		for _, l := range f.candidates() {
			for _, draft := range f.versions {
				tests = append(tests, merge{f.base, draft, l.Content}, merge{draft, f.tip, l.Content})
			}
		}
	}
	return tests
}

// findHopeful drops the branches whose net change is nowhere on the default
// branch, which is most of them, before the costlier questions are asked.
func (c *comparison) findHopeful(t *inquiry.Task) {
	answers := c.askMerges(t, (*file).netTests)
	c.keep(func(b *branch) bool {
		for _, f := range b.files {
			if f.changed() && !slices.ContainsFunc(f.later, func(l landing) bool { return answers.carried(merge{f.base, f.tip, l.Content}) }) {
				return false
			}
		}
		return true
	})
}

// askMerges tries the merges of every file of every branch in one process.
func (c *comparison) askMerges(t *inquiry.Task, testsOf func(*file) []merge) merges {
	answers, sides, into := merges{}, set{}, map[string][]merge{}
	for _, b := range c.branches {
		for _, f := range b.files {
			for _, m := range testsOf(f) {
				if m.textual() && answers[m] == 0 {
					answers[m], sides[m.from.ID], sides[m.to.ID] = '?', true, true
					into[m.into.ID] = append(into[m.into.ID], m)
				}
			}
		}
	}
	if len(into) == 0 {
		return answers
	}
	lines, targets := sides.sorted(), slices.Sorted(maps.Keys(into))
	for _, id := range targets {
		slices.SortFunc(into[id], func(x, y merge) int { return cmp.Or(cmp.Compare(x.from.ID, y.from.ID), cmp.Compare(x.to.ID, y.to.ID)) })
		line := []string{id}
		for _, m := range into[id] {
			line = append(line, m.from.ID, m.to.ID)
		}
		lines = append(lines, strings.Join(line, " "))
	}
	if got := inquiry.Get(t, c.ledger, c.git.Question(probe.Carries, lines...), parse.Counted(len(targets), parse.Lines)); got.OK {
		for i, line := range got.Value {
			for j, m := range into[targets[i]][:min(len(line), len(into[targets[i]]))] {
				answers[m] = line[j]
			}
		}
	}
	return answers
}
