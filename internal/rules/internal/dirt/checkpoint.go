package dirt

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/verdict"
)

// A Checkpoint says which of a working tree's uncommitted files were found in a checkpoint, which
// is a commit that saved them outside the clone.
type Checkpoint struct {
	// Has are the files that the checkpoint has exactly as they are here. Filtered are the files
	// that it may have, but that cannot be compared without running their clean filter.
	Has, Filtered []string
	// RestsOn is the name by which a proof refers to the checkpoint.
	RestsOn string
	// From are the answers that show all this.
	From []probe.Answer
}

// WithCheckpoint returns the result without the uncommitted files that the checkpoint has. If no
// reason is left, the result has its witness. Work and Inventory do not change, since the files are
// still in the working tree.
func (r Result) WithCheckpoint(c Checkpoint) Result {
	has, filtered := setOf(c.Has), setOf(c.Filtered)
	before := r.Reasons
	r.Ledger = &inquiry.Ledger{Site: r.Site, Submodule: r.Submodule, Answers: slices.Concat(r.Answers, c.From)}
	var unsure group
	var answered []finding.Item
	for _, f := range before {
		switch {
		case f.Code == verdict.Filtered:
			for _, item := range f.All {
				unsure.add(item, answersAt(f.Probes)...)
			}
		case f.Holding == finding.HoldingID{}:
			r.Reasons = append(r.Reasons, f)
		default:
			var left []finding.Item
			for _, item := range f.All {
				switch {
				case filtered[item.Name]:
					unsure.add(item, append(answersAt(f.Probes), c.From...)...)
				case !has[item.Name] && (len(item.Under) == 0 || slices.ContainsFunc(item.Under, func(name string) bool { return !has[name] })):
					left = append(left, item)
				default:
					answered = append(answered, item)
				}
			}
			if len(left) > 0 {
				r.Reasons = append(r.Reasons, f.About(left))
			}
		}
	}
	r.addFiltered(unsure)
	r.listFiles()
	r.Checkpointed = pathsOf(answered)
	r.claim.Message, r.claim.RestsOn = "its uncommitted files are in "+c.RestsOn, []string{c.RestsOn}
	r.prove()
	return r
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// answersAt returns answers that have only their sequence numbers, which is all that a reason needs
// in order to cite them.
func answersAt(seqs []int) []probe.Answer {
	answers := make([]probe.Answer, len(seqs))
	for i, seq := range seqs {
		answers[i].Seq = seq
	}
	return answers
}
