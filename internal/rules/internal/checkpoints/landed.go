package checkpoints

import (
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/reach"
)

// Landed returns the checkpoints on remotes whose saved work has landed on a target, such as the
// default branch.
func (list List) Landed(t *inquiry.Task, commits *reach.Result) []finding.LandedCheckpoint {
	work, stashes := graph.Set{}, graph.Set{}
	for _, c := range list {
		if c.Remote != "" {
			work[c.savedCommit()] = true
			stashes[c.savedCommit()] = ofStash().MatchString(c.leaf)
		}
	}
	if len(work) == 0 {
		return nil
	}
	targets := commits.LandedOn(t, work.Sorted(), stashes)
	var landed []finding.LandedCheckpoint
	for _, c := range list {
		if target := targets[c.savedCommit()]; target != "" && c.Remote != "" {
			landed = append(landed, finding.LandedCheckpoint{Remote: c.Remote, Branch: c.Name, Commit: c.ID, Target: target})
		}
	}
	return landed
}

// savedCommit returns the commit that a checkpoint was made to save. For the checkpoint of a branch
// or another commit, that is the first parent. For that of a working tree, it is the checkpoint
// itself.
func (c candidate) savedCommit() string {
	if c.madeBySave && ofCommit().MatchString(c.leaf) && len(c.commit.Parents) > 0 {
		return c.commit.Parents[0]
	}
	return c.ID
}
