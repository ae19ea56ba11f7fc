package restore

import (
	"cmp"
	"context"
	"slices"

	"github.com/converge-gate/converge-gate/internal/git"
)

// parkHead points the HEAD of a repository that has no files yet at a ref that restore never makes.
// If HEAD named a restored branch, Git LFS would read that branch's .lfsconfig, and contact a server
// that the plan does not show.
func (repo *rescued) parkHead(ctx context.Context) error {
	j := repo.planned.job
	if !j.vacant && !slices.ContainsFunc(j.trees, func(t *plannedTree) bool { return t.inPlace }) {
		return nil
	}
	repo.parked = true
	return j.clone.git.Run(ctx, git.Call{Op: git.AttachHead, Values: []string{"refs/converge-gate/restoring"}})
}

// settleHead puts a parked HEAD on a branch, unless the main working tree has done that, and makes
// the repository bare if it was. Its git directory stays at app.git/.git, where git finds it too.
// So no working tree that is restored under app.git can land among its hooks.
func (repo *rescued) settleHead(ctx context.Context) error {
	j := repo.planned.job
	if !repo.parked || slices.ContainsFunc(j.trees, func(t *plannedTree) bool { return t.inPlace && t.item.Status == Restored }) {
		return nil
	}
	branch := cmp.Or(string(repo.BareHead), branchPrefix+"main")
	if err := j.clone.git.Run(ctx, git.Call{Op: git.AttachHead, Values: []string{branch}}); err != nil {
		return err
	}
	if repo.BareHead == "" {
		return nil
	}
	return j.clone.git.Run(ctx, git.Call{Op: git.SetConfigValue, Values: []string{"core.bare", "true"}})
}
