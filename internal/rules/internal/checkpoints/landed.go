package checkpoints

import (
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/reach"
)

// Landed returns the checkpoints on remotes whose latest work is on a target.
func (list List) Landed(t *inquiry.Task, commits *reach.Result) []finding.LandedCheckpoint {
	work, stashes := graph.Set{}, graph.Set{}
	for _, c := range list {
		if c.Remote != "" {
			work[c.work()] = true
			stashes[c.work()] = ofStash.MatchString(c.Name)
		}
	}
	if len(work) == 0 {
		return nil
	}
	targets := commits.LandedOn(t, work.Sorted(), stashes)
	var landed []finding.LandedCheckpoint
	for _, c := range list {
		if target := targets[c.work()]; target != "" && c.Remote != "" {
			landed = append(landed, finding.LandedCheckpoint{Remote: c.Remote, Branch: c.Name, Commit: c.ID, Target: target})
		}
	}
	return landed
}

// work returns the commit that a checkpoint was made to keep.
func (c checkpoint) work() string {
	if labelOnly.MatchString(c.Name) && len(c.commit.Parents) > 0 {
		return c.commit.Parents[0]
	}
	return c.ID
}
