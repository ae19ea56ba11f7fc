package landed

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// mostWritesToSample is the limit on the writes of a branch for dropUntouched. A larger branch skips that
// stage.
const mostWritesToSample = 64

// dropUntouched rules out a target for a very old branch if the target's tip shows no trace of the
// branch's change in any file.
//
//	  A                       abandoned
//	 /
//	O---o---o-- ... --o---T   origin/main, over 1,000 commits later
//
// Searching all those commits is slow, so this stage first compares only the files of O, A and T. If T has
// none of the lines that A added, and still has at least half of the lines of O that A removed or separated, then
// the branch never landed or was completely reverted. A branch that only adds files is never ruled out here,
// since T also lacks a file that landed and was then moved.
func (c *comparison) dropUntouched(t *inquiry.Task) {
	small := slices.DeleteFunc(slices.Clone(c.branches), func(b *branch) bool { return !c.isFarBehind(b) || !b.isSmall() })
	names := graph.Set{}
	for _, b := range small {
		b.collectFiles()
		for _, target := range b.targets {
			for name := range b.files {
				names[target+":"+name] = true
			}
		}
	}
	lines := names.Sorted()
	if len(lines) == 0 {
		return
	}
	got := inquiry.Get(t, c.Ledger, c.Git.Question(probe.Objects, lines...), parse.Counted(len(lines), parse.Objects))
	if !got.OK {
		return
	}
	atTip := map[string]string{}
	for i, object := range got.Value {
		atTip[lines[i]] = object.ID
	}
	var samples []sample
	var blobs []string
	for _, b := range small {
		for _, target := range b.targets {
			if edits, open := b.editsToCompare(target, atTip); open {
				samples = append(samples, sample{b, target, len(blobs) / 3, len(edits) / 3})
				blobs = append(blobs, edits...)
			}
		}
	}
	answers := inquiry.Got[[]string]{OK: true}
	if len(blobs) > 0 {
		answers = inquiry.Get(t, c.Ledger, c.Git.Question(probe.Untouched, blobs...), parse.Counted(len(blobs)/3, parse.Lines))
	}
	for _, s := range samples {
		if answers.OK && !slices.Contains(answers.Value[s.first:s.first+s.count], "n") {
			s.branch.targets = slices.DeleteFunc(s.branch.targets, func(id string) bool { return id == s.target })
		}
	}
	c.keep(func(b *branch) bool { return len(b.targets) > 0 })
}

// A sample says which lines of git's answer are about one branch and one target.
type sample struct {
	branch       *branch
	target       string
	first, count int
}

// readHorizons reads the time of the commit that lies 1,000 commits before each branch's first target. If
// it reads none, no branch counts as far behind, and dropUntouched does nothing. Git walks no further back than
// the oldest fork, which is usually only a few commits.
func (c *comparison) readHorizons(t *inquiry.Task) {
	// In a partial clone, git gives the same answer for a file that was not fetched as for one that does not
	// exist.
	if c.Exhaustive || c.Partial {
		return
	}
	targets, oldestFork := graph.Set{}, int64(math.MaxInt64)
	for _, b := range c.branches {
		targets[b.targets[0]] = true
		oldestFork = min(oldestFork, b.forkTime())
	}
	inquiry.Each(t, targets.Sorted(), func(t *inquiry.Task, id string) {
		q := c.Git.Question(probe.Horizon, id)
		q.Args = probe.ListOf(strconv.FormatInt(oldestFork, 10))
		c.horizons[id] = inquiry.Get(t, c.Ledger, q, parse.Horizon).Value
	})
}

// isFarBehind reports whether a branch forked more than 1,000 commits before its first target, going by
// the dates.
func (c *comparison) isFarBehind(b *branch) bool {
	horizon, known := c.horizons[b.targets[0]]
	return known && b.forkTime() < horizon
}

func (b *branch) forkTime() int64 { return b.Range.Commit(b.bases[0]).Time }

// isSmall reports whether a branch is simple enough for dropUntouched: it is linear, and has few writes.
func (b *branch) isSmall() bool {
	count := 0
	for _, id := range b.commits {
		count += len(b.writes[id])
		// Git reads the paths one to a line, so a path with a line break cannot be asked about.
		if count > mostWritesToSample || slices.ContainsFunc(b.writes[id], func(w parse.Write) bool { return strings.ContainsAny(w.Path, "\r\n") }) {
			return false
		}
	}
	return !b.nonlinear
}

// editsToCompare returns three blobs for each file whose lines must be compared: its versions in the base,
// in the branch's tip and in the target's tip. It returns false if the ids alone show a trace of the
// change, or if comparing lines could not rule one out.
func (b *branch) editsToCompare(target string, atTip map[string]string) (blobs []string, open bool) {
	files := sorted(b.files)
	if !slices.ContainsFunc(files, func(f *file) bool { return f.changed() && f.net.from != absent }) {
		return nil, false
	}
	for _, f := range files {
		switch id := atTip[target+":"+f.path]; {
		case !f.changed():
		case f.net.from.ID == f.net.to.ID, f.net.from.Mode == parse.GitlinkMode, f.net.to.Mode == parse.GitlinkMode:
			return nil, false // comparing lines shows no change of a mode or of a submodule
		case id == f.net.from.ID:
		case id == f.net.to.ID, id == "", f.net.from.ID == "", f.net.to.ID == "":
			return nil, false
		default:
			blobs = append(blobs, f.net.from.ID, f.net.to.ID, id)
		}
	}
	return blobs, true
}
