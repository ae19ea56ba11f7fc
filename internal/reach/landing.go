package reach

import (
	"cmp"
	"slices"
	"strconv"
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

// merges has those that were shown to change nothing.
type merges map[merge]bool

// carried reports whether the change is known to be in the later version.
func (answers merges) carried(m merge) bool {
	modeCarried := m.from.Mode == m.to.Mode || m.into.Mode == m.to.Mode
	return m.to == m.into || modeCarried && (m.from.ID == m.to.ID || answers[m])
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

// rarest returns the changed file that the default branch wrote least often.
func (b *branch) rarest() *file {
	changed := slices.DeleteFunc(b.sortedFiles(), func(f *file) bool { return !f.changed() })
	return slices.MinFunc(changed, func(x, y *file) int { return cmp.Compare(len(x.later), len(y.later)) })
}

// findHopeful drops the branches of which one file's net change is nowhere on the
// default branch, which is most of them, before the costlier questions are asked.
func (c *comparison) findHopeful(t *inquiry.Task) {
	var tests []merge
	for _, b := range c.branches {
		tests = append(tests, b.rarest().netTests()...)
	}
	answers := c.askMerges(t, tests)
	c.keep(func(b *branch) bool {
		f := b.rarest()
		return slices.ContainsFunc(f.later, func(l landing) bool { return answers.carried(merge{f.base, f.tip, l.Content}) })
	})
}

// askMerges tries all the merges in one process, which reads each blob once.
func (c *comparison) askMerges(t *inquiry.Task, tests []merge) merges {
	var sides, targets []string
	position, into := map[string]string{}, map[string][]merge{}
	for _, m := range slices.DeleteFunc(tests, func(m merge) bool { return !m.textual() }) {
		for _, id := range [2]string{m.from.ID, m.to.ID} {
			if position[id] == "" {
				position[id], sides = strconv.Itoa(len(sides)), append(sides, id)
			}
		}
		if into[m.into.ID] = append(into[m.into.ID], m); len(into[m.into.ID]) == 1 {
			targets = append(targets, m.into.ID)
		}
	}
	if len(targets) == 0 {
		return nil
	}
	lines := sides
	for _, id := range targets {
		line := []string{id}
		for _, m := range into[id] {
			line = append(line, position[m.from.ID], position[m.to.ID])
		}
		lines = append(lines, strings.Join(line, " "))
	}
	answers := merges{}
	if got := inquiry.Get(t, c.ledger, c.git.Question(probe.Carries, lines...), parse.Counted(len(targets), parse.Lines)); got.OK {
		for i, line := range got.Value {
			for j, m := range into[targets[i]] {
				if j < len(line) && line[j] == 'y' {
					answers[m] = true
				}
			}
		}
	}
	return answers
}
