package landed

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// mostWritesToSample is the size past which a branch goes straight to the search.
const mostWritesToSample = 64

// dropUntouched drops each target whose tip has no trace of a branch's change in any
// file. The branch then never landed there, or was wholly reverted.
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

// A sample says which of the answers are about one branch and one target.
type sample struct {
	branch       *branch
	target       string
	first, count int
}

// readHorizons dates the 1,000th commit under each branch's first target. Without that no branch is far behind.
func (c *comparison) readHorizons(t *inquiry.Task) {
	// In a partial clone, git gives the same answer for a file that is not here as for none.
	if c.Exhaustive || c.Partial {
		return
	}
	targets := graph.Set{}
	for _, b := range c.branches {
		targets[b.targets[0]] = true
	}
	inquiry.Each(t, targets.Sorted(), func(t *inquiry.Task, id string) {
		c.horizons[id] = inquiry.Get(t, c.Ledger, c.Git.Question(probe.Horizon, id), parse.Horizon).Value
	})
}

// isFarBehind reports whether a branch left its first target over 1,000 commits ago.
func (c *comparison) isFarBehind(b *branch) bool {
	horizon, known := c.horizons[b.targets[0]]
	return known && b.Range.Commit(b.bases[0]).Time < horizon
}

func (b *branch) isSmall() bool {
	count := 0
	for _, id := range b.commits {
		count += len(b.writes[id])
		// Git reads these names one a line.
		if count > mostWritesToSample || slices.ContainsFunc(b.writes[id], func(w parse.Write) bool { return strings.ContainsAny(w.Path, "\r\n") }) {
			return false
		}
	}
	return !b.merges
}

// editsToCompare returns three blobs for each file whose lines must be compared: the base, the
// tip and the target's. It returns false if the ids alone show a trace, or cannot rule one out.
func (b *branch) editsToCompare(target string, atTip map[string]string) (blobs []string, open bool) {
	for _, f := range sorted(b.files) {
		switch id := atTip[target+":"+f.path]; {
		case !f.changed():
		case f.net.from.ID == f.net.to.ID, f.net.from.Mode == parse.GitlinkMode, f.net.to.Mode == parse.GitlinkMode:
			return nil, false // the answer shows neither a mode nor a submodule
		case id == f.net.from.ID:
		case id == f.net.to.ID, id == "", f.net.from.ID == "", f.net.to.ID == "":
			return nil, false
		default:
			blobs = append(blobs, f.net.from.ID, f.net.to.ID, id)
		}
	}
	return blobs, true
}
