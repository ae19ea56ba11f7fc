package landed

import (
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// A merger makes three-way merges of single files. One that needs git is noted and
// answered with waiting, so that the caller can go on to note the others.
type merger struct {
	Search
	outcomes map[blobs]outcome
	noted    []blobs
}

// blobs are the ids of one merge: the change from..to goes into a third version, and a fourth is expected.
type blobs struct {
	from, to, into, expected string
	// exact asks git to tell a conflict from another result, which costs more.
	exact bool
}

// An outcome says whether a merge ended as expected and, if it did not, whether it is known to be clean.
type outcome struct {
	expected answer
	clean    bool
}

func newMerger(s Search) *merger { return &merger{Search: s, outcomes: map[blobs]outcome{}} }

// contains reports whether a version already has a change: merging it in would do nothing.
func (m *merger) contains(version parse.Content, c change) answer {
	return m.gives(version, c, version)
}

// makes reports whether going from one version to another made a change. Equal versions, as
// around a rename, made none, although merging a change that they never lacked gives the same.
func (m *merger) makes(before parse.Content, c change, after parse.Content) answer {
	if before == after {
		return no
	}
	return m.gives(before, c, after)
}

// gives reports whether merging a change into a version makes exactly another.
func (m *merger) gives(into parse.Content, c change, expected parse.Content) answer {
	return m.merge(into, c, expected, false).expected
}

func (m *merger) merge(into parse.Content, c change, expected parse.Content, exact bool) outcome {
	if result, clean := pick(c.from, c.to, into); clean {
		return outcome{answerOf(result == expected), true}
	}
	regular := func(c parse.Content) bool { return strings.HasPrefix(c.Mode, "100") }
	mode, clean := pick(c.from.Mode, c.to.Mode, into.Mode)
	if !clean || !regular(c.from) || !regular(c.to) || !regular(into) {
		return outcome{}
	}
	if mode != expected.Mode {
		return outcome{clean: true}
	}
	if id, clean := pick(c.from.ID, c.to.ID, into.ID); clean {
		return outcome{answerOf(id == expected.ID), true}
	}
	key := blobs{c.from.ID, c.to.ID, into.ID, expected.ID, exact}
	if _, known := m.outcomes[key]; !known {
		m.outcomes[key] = outcome{expected: waiting}
		m.noted = append(m.noted, key)
	}
	return m.outcomes[key]
}

// pick is the merge of values that cannot be split: it is clean if at most one side changed, or both alike.
func pick[T comparable](from, to, into T) (result T, clean bool) {
	if into == from {
		return to, true
	}
	return into, to == from || to == into
}

// untilAnswered calls try, and again after each batch of the merges that it noted.
func (m *merger) untilAnswered(t *inquiry.Task, try func()) {
	for try(); len(m.noted) > 0; try() {
		if m.GitMerges {
			m.askGit(t)
		} else {
			m.compareLines(t)
		}
		m.noted = nil
		if !m.Ledger.Settled() {
			return
		}
	}
}

// partSize returns how many of some merges go into each question. The parts run side by side and
// bound what the probe holds at once. They are of one size, so that none keeps the others waiting.
func partSize(merges int) int {
	const fewestToSplit, mostInPart = 40, 200
	if merges < fewestToSplit {
		return merges
	}
	parts := max(2, (merges+mostInPart-1)/mostInPart)
	return (merges + parts - 1) / parts
}

func (m *merger) askGit(t *inquiry.Task) {
	inquiry.Each(t, slices.Collect(slices.Chunk(m.noted, partSize(len(m.noted)))), func(t *inquiry.Task, part []blobs) {
		var objects numbering
		items := make([]string, len(part))
		for i, key := range part {
			items[i] = strings.Join([]string{objects.of(key.from), objects.of(key.into), objects.of(key.to), objects.of(key.expected)}, " ")
			if key.exact {
				items[i] += " exact"
			}
		}
		q := m.Git.Question(probe.Merge, objects.ids...)
		q.Args = probe.ListOf(items...)
		got := inquiry.Get(t, m.Ledger, q, parse.Counted(len(part), parse.Lines))
		if !got.OK {
			return
		}
		for i, word := range got.Value {
			m.outcomes[part[i]] = map[string]outcome{"expected": {yes, true}, "other": {no, true}, "missing": {expected: unknowable}}[word]
		}
	})
}

// compareLines stands in for a git that cannot merge. It only tells whether a version already has a change.
func (m *merger) compareLines(t *inquiry.Task) {
	var ends numbering
	var versions []string
	into := map[string][]blobs{}
	for _, key := range m.noted {
		m.outcomes[key] = outcome{}
		if key.into != key.expected {
			continue
		}
		ends.of(key.from)
		ends.of(key.to)
		if into[key.into] == nil {
			versions = append(versions, key.into)
		}
		into[key.into] = append(into[key.into], key)
	}
	if len(versions) == 0 {
		return
	}
	lines := ends.ids
	for _, id := range versions {
		line := []string{id}
		for _, key := range into[id] {
			line = append(line, ends.of(key.from), ends.of(key.to))
		}
		lines = append(lines, strings.Join(line, " "))
	}
	got := inquiry.Get(t, m.Ledger, m.Git.Question(probe.Carries, lines...), parse.Counted(len(versions), parse.Lines))
	if !got.OK {
		return
	}
	for i, line := range got.Value {
		for j, key := range into[versions[i]] {
			if j < len(line) && line[j] == 'y' {
				m.outcomes[key] = outcome{yes, true}
			}
		}
	}
}

// A numbering lets a question name each object once, and refer to it by a short number.
type numbering struct {
	ids     []string
	numbers map[string]string
}

func (n *numbering) of(id string) string {
	if n.numbers == nil {
		n.numbers = map[string]string{}
	}
	if n.numbers[id] == "" {
		n.numbers[id] = strconv.Itoa(len(n.ids))
		n.ids = append(n.ids, id)
	}
	return n.numbers[id]
}
