package landed

import (
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// A merger makes three-way merges of single files. It answers at once if the blob ids decide the merge.
// Otherwise it queues the merge for git and answers waiting, so that the caller can go on and queue more
// merges for the same batch. See untilAnswered.
type merger struct {
	Search
	outcomes map[mergeRequest]outcome
	queued   []mergeRequest
}

// A mergeRequest names four blobs. It asks whether merging the change from..to into the blob into gives
// the blob expected.
type mergeRequest struct {
	from, to, into, expected string
	// needClean asks git to tell a conflict from a clean merge with another result, which costs more.
	needClean bool
}

// An outcome is the result of one merge.
type outcome struct {
	// expected says whether the merge gave the expected version.
	expected answer
	// clean is set if the merge is known to have no conflict.
	clean bool
}

func newMerger(s Search) *merger { return &merger{Search: s, outcomes: map[mergeRequest]outcome{}} }

// contains reports whether a version already has a change, which means that merging the change into it
// would do nothing.
func (m *merger) contains(version parse.Content, c change) answer {
	return m.mergesTo(version, c, version)
}

// madeChange reports whether the edit from before to after is exactly the change c. Two equal versions, as
// around a pure rename, made no change, even if both already contain c.
func (m *merger) madeChange(before parse.Content, c change, after parse.Content) answer {
	if before == after {
		return no
	}
	return m.mergesTo(before, c, after)
}

// mergesTo reports whether merging a change into a version gives exactly the expected version.
func (m *merger) mergesTo(into parse.Content, c change, expected parse.Content) answer {
	return m.merge(into, c, expected, false).expected
}

// merge merges a change into a version, and compares the result with the expected version. The mode and
// the content are merged separately. If both sides changed a symlink or a submodule, or one side deleted
// the file that the other changed, that is a conflict.
func (m *merger) merge(into parse.Content, c change, expected parse.Content, needClean bool) outcome {
	if result, clean := mergeWhole(c.from, c.to, into); clean {
		return outcome{answerOf(result == expected), true}
	}
	regular := func(c parse.Content) bool { return strings.HasPrefix(c.Mode, "100") }
	mode, clean := mergeWhole(c.from.Mode, c.to.Mode, into.Mode)
	if !clean || !regular(c.from) || !regular(c.to) || !regular(into) {
		return outcome{}
	}
	if mode != expected.Mode {
		return outcome{clean: true}
	}
	if id, clean := mergeWhole(c.from.ID, c.to.ID, into.ID); clean {
		return outcome{answerOf(id == expected.ID), true}
	}
	if !m.GitMerges {
		// The answer must not be no: tookBack would take that to mean that the target has nothing of a draft.
		return outcome{expected: unknown}
	}
	key := mergeRequest{c.from.ID, c.to.ID, into.ID, expected.ID, needClean}
	if _, known := m.outcomes[key]; !known {
		m.outcomes[key] = outcome{expected: waiting}
		m.queued = append(m.queued, key)
	}
	return m.outcomes[key]
}

// mergeWhole merges values that have no parts, such as a file mode or a blob id. The merge is clean if at
// most one side changed the value, or if both changed it in the same way.
func mergeWhole[T comparable](from, to, into T) (result T, clean bool) {
	if into == from {
		return to, true
	}
	return into, to == from || to == into
}

// untilAnswered calls try, has the merges made that try queued, and calls try again. It ends when try
// queues no more merges, or when git fails.
func (m *merger) untilAnswered(t *inquiry.Task, try func()) {
	for try(); len(m.queued) > 0; try() {
		m.askGit(t)
		m.queued = nil
		if !m.Ledger.Settled() {
			return
		}
	}
}

// partSize returns how many merges of a batch go into each question. Splitting a batch lets the parts run
// in parallel, and limits the memory that each needs. The parts are of equal size, so that none keeps the
// others waiting: 450 merges become three parts of 150.
func partSize(merges int) int {
	const fewestToSplit, mostInPart = 40, 200
	if merges < fewestToSplit {
		return merges
	}
	parts := max(2, (merges+mostInPart-1)/mostInPart)
	return (merges + parts - 1) / parts
}

// askGit has git make the queued merges, and stores their outcomes.
func (m *merger) askGit(t *inquiry.Task) {
	inquiry.Each(t, slices.Collect(slices.Chunk(m.queued, partSize(len(m.queued)))), func(t *inquiry.Task, part []mergeRequest) {
		var objects numbering
		items := make([]string, len(part))
		for i, key := range part {
			items[i] = strings.Join([]string{objects.of(key.from), objects.of(key.into), objects.of(key.to), objects.of(key.expected)}, " ")
			if key.needClean {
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
			m.outcomes[part[i]] = map[string]outcome{"expected": {yes, true}, "other": {no, true}, "missing": {expected: unknown}}[word]
		}
	})
}

// A numbering gives each object id a short number, so that a question has to spell out each id only once.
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
