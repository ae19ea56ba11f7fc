package first

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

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

// rarest returns the changed file that the default branch wrote least often.
func (b *branch) rarest() *file {
	changed := slices.DeleteFunc(b.sortedFiles(), func(f *file) bool { return !f.changed() })
	return slices.MinFunc(changed, func(x, y *file) int { return cmp.Compare(len(x.later), len(y.later)) })
}

// dropUnlanded drops the branches of which one file's net change is nowhere on the
// default branch, which is most of them, before the costlier questions are asked.
func (c *comparison) dropUnlanded(t *inquiry.Task) {
	var tests []merge
	for _, b := range c.branches {
		tests = append(tests, b.rarest().netTests()...)
	}
	answers := c.askMerges(t, tests)
	c.keep(func(b *branch) bool {
		f := b.rarest()
		return slices.ContainsFunc(f.later, func(l write) bool { return answers.carried(merge{f.base, f.tip, l.Content}) })
	})
}

// askMerges tries all the merges in one process, which reads each blob once.
func (c *comparison) askMerges(t *inquiry.Task, tests []merge) merges {
	var sides, targets []string
	position, into := map[string]string{}, map[string][]merge{}
	for _, m := range slices.DeleteFunc(tests, func(m merge) bool { return !m.textual() }) {
		for _, id := range [2]string{m.from.ID, m.to.ID} {
			if position[id] == "" {
				position[id] = strconv.Itoa(len(sides))
				sides = append(sides, id)
			}
		}
		into[m.into.ID] = append(into[m.into.ID], m)
		if len(into[m.into.ID]) == 1 {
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
	if got := inquiry.Get(t, c.Ledger, c.Git.Question(probe.Carries, lines...), parse.Counted(len(targets), parse.Lines)); got.OK {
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
