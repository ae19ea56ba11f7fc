package reach

import (
	"cmp"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/checkpoint"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/landed"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
)

// A RemoteBranch is a branch or a checkpoint that a trusted remote or the sibling bare repository has,
// according to strong evidence.
type RemoteBranch struct {
	// Remote is the name of the remote, or empty for the bare repository. Name is the name there, as
	// [checkpoint.Short] spells it.
	Remote, Name string
	ID           string
	// RestsOn names and dates the evidence, in the words that a proof uses.
	RestsOn string
	From    []probe.Answer
}

// Branches returns every [RemoteBranch]. The commit of a branch in the bare repository may be missing from
// this clone. All callers get the same slice, so do not change it.
func (r *Result) Branches() []RemoteBranch {
	if r.branches == nil {
		r.branches = r.listBranches()
	}
	return r.branches
}

func (r *Result) listBranches() []RemoteBranch {
	all := []RemoteBranch{}
	from := []probe.Answer{r.repo.refs.Answer}
	for _, m := range r.Remotes {
		for _, b := range r.evidence.BranchesOf(m) {
			all = append(all, RemoteBranch{Remote: m.Name, Name: b.Branch, ID: b.ID, RestsOn: b.RestsOn, From: from})
		}
	}
	for _, ref := range r.repo.bare.Refs {
		if name, ok := checkpoint.Short(ref.Name); ok && ref.Type == "commit" {
			restsOn := words.Name(ref.Name) + " in the bare repository " + words.Name(r.Bare.Path)
			all = append(all, RemoteBranch{Name: name, ID: ref.ID, RestsOn: restsOn, From: from})
		}
	}
	return all
}

// RestOn records that the proof of a worktree depends on a remote branch. If the branch's commit is gone
// from the remote-tracking refs by the time of [Result.Settle], the worktree is reported as busy.
func (r *Result) RestOn(s *forest.Site, branch RemoteBranch) {
	r.repo.dependsOn[s] = append(r.repo.dependsOn[s], branch.ID)
}

// LandedOn returns, for each of the commits that has landed, the name of its target. The commits in
// stashes are compared as stash entries. No verdict depends on the result, so if git fails, LandedOn adds
// no reason and leaves out the commits that it could not compare.
func (r *Result) LandedOn(t *inquiry.Task, commits []string, stashes graph.Set) map[string]string {
	names, targets := map[string]string{}, graph.Set{}
	var ids []string
	for _, target := range slices.Backward(r.evidence.Targets) {
		names[target.ID] = target.Name
		targets[target.ID] = true
		ids = append(ids, target.ID)
	}
	slices.Reverse(ids)
	if r.judge == nil || len(ids) == 0 {
		return nil
	}
	l := r.repo.forest.Root.Ledger()
	notOnTargets := graph.Ask(t, l, r.repo.git, "", graph.SetOf(commits), targets)
	if notOnTargets == nil {
		return nil
	}
	found := map[string]string{}
	var all []*landed.Work
	for _, id := range commits {
		if notOnTargets.Has(id) {
			all = append(all, &landed.Work{Tip: id, Range: notOnTargets, Targets: ids, Stash: stashes[id]})
		} else {
			found[id] = cmp.Or(names[id], names[ids[0]])
		}
	}
	r.judge.search(l).Find(t, all)
	for _, work := range all {
		if work.Landing != nil && (work.Landing.EveryCommit || !work.Stash) {
			found[work.Tip] = names[work.Landing.Target]
		}
	}
	return found
}
