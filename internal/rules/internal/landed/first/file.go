package first

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
)

// A file is one path that a branch wrote.
type file struct {
	// versions are all that the branch wrote there.
	versions  []parse.Content
	base, tip parse.Content
	// later are the default branch's writes to it, the newest first.
	later []write
}

// A write is a version of a file on the default branch. A lower order is newer.
type write struct {
	parse.Content
	commit string
	order  int
}

func (f *file) changed() bool { return f.base != f.tip }

// lastCopy returns the index of the newest write that is one of the branch's own versions.
func (f *file) lastCopy() int {
	i := slices.IndexFunc(f.later, func(l write) bool { return slices.Contains(f.versions, l.Content) })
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
		return !slices.ContainsFunc(f.later, func(l write) bool { return l.Content == v })
	})
}

// candidates returns the writes into which the branch's change may have been
// merged: those newer than its last copy, or the newest and oldest of very many.
func (f *file) candidates() []write {
	const half = 128
	later := f.later[:f.lastCopy()]
	if len(later) > 2*half {
		return slices.Concat(later[:half], later[len(later)-half:])
	}
	return later
}

// undone reports whether a write has a draft's change that the branch later took back.
func (f *file) undone(answers merges, l write) bool {
	return slices.ContainsFunc(f.versions, func(draft parse.Content) bool {
		return draft != f.tip && draft != f.base &&
			answers.carried(merge{f.base, draft, l.Content}) && !answers.carried(merge{draft, f.tip, l.Content})
	})
}

// arrival reports whether the file's net change is on the default branch with
// nothing of the branch's undone since, and where it landed if it has a change.
func (f *file) arrival(answers merges) (*write, bool) {
	if f.endsOnTip() {
		return &f.later[f.lastCopy()], true
	}
	if !f.changed() {
		return nil, f.lastCopy() == len(f.later) && !slices.ContainsFunc(f.candidates(), func(l write) bool { return f.undone(answers, l) })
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
