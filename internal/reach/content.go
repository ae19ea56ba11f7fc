package reach

import (
	"cmp"
	"maps"
	"slices"

	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/parse"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// longestBranch is the most commits that a branch may have to be compared by content.
const longestBranch = 1000

// A branch is a line of commits that may have landed on the default branch under other ids.
type branch struct {
	tips []*Tip
	// head is the tip, less any trailing merges that wrote nothing.
	head    string
	commits []string
	// bases are the default branch's commits that it grew from, the newest first.
	bases []string
	// merges is set unless the commits form one line.
	merges bool
	files  map[string]*file
}

func (b *branch) sortedFiles() []*file {
	files := make([]*file, 0, len(b.files))
	for _, name := range slices.Sorted(maps.Keys(b.files)) {
		files = append(files, b.files[name])
	}
	return files
}

// A file is one path that a branch wrote.
type file struct {
	// versions are all that the branch wrote there.
	versions  []parse.Content
	base, tip parse.Content
	// later are the default branch's writes to it, the newest first.
	later []landing
}

// A landing is a write on the default branch. A lower order is newer.
type landing struct {
	parse.Content
	commit string
	order  int
}

// comparison is one round of the proof by content, for all branches at once.
type comparison struct {
	*Result
	ledger   *inquiry.Ledger
	branches []*branch
	// floor has the commits below which the default branch need not be read.
	floor set
	trunk *graph
}

// compareContent finds the unpushed tips whose work has landed anyway. If git
// refuses, they stay unpushed, which is still true.
func (r *Result) compareContent(t *inquiry.Task, tips []*Tip) {
	if r.offDefault == nil {
		return
	}
	c := &comparison{Result: r, ledger: r.forest.Root.Ledger()}
	byCommit := map[string]*branch{}
	for _, tip := range tips {
		if byCommit[tip.ID] == nil {
			byCommit[tip.ID] = &branch{head: tip.ID}
			c.branches = append(c.branches, byCommit[tip.ID])
		}
		byCommit[tip.ID].tips = append(byCommit[tip.ID].tips, tip)
	}
	c.keep(c.outline)
	for _, step := range []func(*inquiry.Task){c.readBranches, c.readNetChanges, c.readDefault, c.findHopeful, c.orderLandings, c.conclude} {
		if len(c.branches) > 0 && c.ledger.Settled() {
			step(t)
		}
	}
	if !c.ledger.Settled() {
		r.note("unpushed commits were not compared with the default branch by content: " + c.ledger.Reasons[0].Message)
	}
}

func (c *comparison) keep(test func(*branch) bool) {
	c.branches = slices.DeleteFunc(c.branches, func(b *branch) bool { return !test(b) })
}

// outline finds a branch's commits and bases, and reports whether anything can have landed since.
func (c *comparison) outline(b *branch) bool {
	g := c.offDefault
	b.commits = g.first(b.head, longestBranch+1)
	bases := set{}
	for _, id := range b.commits {
		for _, parent := range g.commit(id).Parents {
			if !g.has(parent) {
				bases[parent] = true
			}
		}
	}
	b.bases = bases.sorted()
	slices.SortStableFunc(b.bases, func(x, y string) int { return cmp.Compare(g.commit(y).Time, g.commit(x).Time) })
	atTip := len(c.evidence.defaults) == 1 && len(b.bases) == 1 && c.evidence.defaults[b.bases[0]] != ""
	return len(b.commits) <= longestBranch && len(b.bases) > 0 && !atTip
}

// askWrites lists what each line's commit wrote.
func askWrites(t *inquiry.Task, l *inquiry.Ledger, git inquiry.Git, lines []string) inquiry.Got[[]parse.Diff] {
	if len(lines) == 0 {
		return inquiry.Got[[]parse.Diff]{OK: true}
	}
	return inquiry.Get(t, l, git.Question(probe.Writes, lines...), parse.Counted(len(lines), parse.Diffs))
}

func (c *comparison) readBranches(t *inquiry.Task) {
	commits := set{}
	for _, b := range c.branches {
		for _, id := range b.commits {
			commits[id] = true
		}
	}
	writes := map[string][]parse.Write{}
	for _, diff := range askWrites(t, c.ledger, c.git, commits.sorted()).Value {
		writes[diff.Commit] = diff.Writes
	}
	c.keep(func(b *branch) bool {
		for {
			parents := c.offDefault.commit(b.head).Parents
			own := slices.DeleteFunc(slices.Clone(parents), func(id string) bool { return !c.offDefault.has(id) })
			if len(parents) < 2 || len(own) != 1 || len(writes[b.head]) > 0 {
				break
			}
			b.head = own[0]
		}
		if !c.outline(b) {
			return false
		}
		b.files = map[string]*file{}
		for _, id := range b.commits {
			for _, w := range writes[id] {
				if b.files[w.Path] == nil {
					b.files[w.Path] = &file{tip: w.After}
				}
				// Along one line of commits, the oldest write starts from the base.
				f := b.files[w.Path]
				if f.base = w.Before; !slices.Contains(f.versions, w.After) {
					f.versions = append(f.versions, w.After)
				}
			}
			b.merges = b.merges || len(c.offDefault.commit(id).Parents) != 1
		}
		return len(b.files) > 0
	})
	c.findFloor()
}

// readNetChanges compares the tip of each branch that has merges with its merge base.
func (c *comparison) readNetChanges(t *inquiry.Task) {
	lines := set{}
	for _, b := range c.branches {
		if len(b.bases) > 1 {
			// The merge base is the one that the others lead up to.
			behind := c.readTrunk(t)
			place := func(id string) int {
				if i, ok := behind.index[id]; ok {
					return i
				}
				if c.floor[id] { // whatever else is missing leads up to it
					return len(behind.commits)
				}
				return len(behind.commits) + 1
			}
			slices.SortStableFunc(b.bases, func(x, y string) int { return cmp.Compare(place(x), place(y)) })
		}
		if b.merges {
			lines[b.head+" "+b.bases[0]] = true
		}
	}
	net := map[string][]parse.Write{}
	for _, diff := range askWrites(t, c.ledger, c.git, lines.sorted()).Value {
		net[diff.Commit] = diff.Writes
	}
	c.keep(func(b *branch) bool {
		if b.merges && !b.takeNet(net[b.head]) {
			return false
		}
		return slices.ContainsFunc(b.sortedFiles(), (*file).changed)
	})
}

// takeNet sets each file's two ends. It fails if a merge changed a path by taking
// an old side, which no commit can be matched with.
func (b *branch) takeNet(net []parse.Write) bool {
	for _, f := range b.files {
		f.base = f.tip // unless the net change says otherwise
	}
	for _, w := range net {
		f := b.files[w.Path]
		if f == nil {
			return false
		}
		f.base, f.tip = w.Before, w.After
	}
	return true
}

func (c *comparison) conclude(t *inquiry.Task) {
	var tests []merge
	for _, b := range c.branches {
		for _, f := range b.sortedFiles() {
			tests = append(tests, f.undoTests()...)
		}
	}
	merges := c.askMerges(t, tests)
	if !c.ledger.Settled() {
		return
	}
	for _, b := range c.branches {
		whole, arrived := true, true
		var last *landing
		for _, f := range b.sortedFiles() {
			at, ok := f.arrival(merges)
			whole, arrived = whole && f.whollyLanded(), arrived && ok
			if at != nil && (last == nil || at.order < last.order) {
				last = at
			}
		}
		if !arrived || last == nil || whole && !c.rules.ByContent {
			continue
		}
		for _, tip := range b.tips {
			tip.from = append(tip.from, c.ledger.Answers...)
			tip.Code, tip.restsOn = verdict.Squashed, "its content landed in "+words.Short(last.commit)+" on "+c.defaultBranches()
			if whole {
				tip.Disposition, tip.Code, tip.byContent = report.Integrated, "", true
				tip.Message = tip.restsOn + "; only its commit messages exist only here"
			}
		}
	}
}
