package reach

import (
	"cmp"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/landed"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
)

// A RemoteBranch is a branch that strong evidence puts on a trusted remote or the sibling bare.
type RemoteBranch struct {
	// Remote is empty for the bare. Name is the branch's name there.
	Remote, Name string
	ID           string
	// RestsOn names and dates it, as a proof does.
	RestsOn string
	From    []probe.Answer
}

// Branches returns all such branches. The commit of one of the bare's need not be here.
// The list is shared: do not change it.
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
		if name, ok := strings.CutPrefix(ref.Name, "refs/heads/"); ok {
			restsOn := words.Name(ref.Name) + " in the bare repository " + words.Name(r.Bare.Path)
			all = append(all, RemoteBranch{Name: name, ID: ref.ID, RestsOn: restsOn, From: from})
		}
	}
	return all
}

// RestOn says that a site's proof rests on a branch. If that is gone by the time of [Result.Settle], the site is busy.
func (r *Result) RestOn(s *forest.Site, branch RemoteBranch) {
	r.repo.supports[s] = append(r.repo.supports[s], branch.ID)
}

// LandedOn names the target of each of the commits that has landed. Those in stashes are taken as
// stash entries. It bears on no verdict, so where git refuses, it names none.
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
	offTargets := graph.Ask(t, l, r.repo.git, "", graph.SetOf(commits), targets)
	if offTargets == nil {
		return nil
	}
	found := map[string]string{}
	var all []*landed.Work
	for _, id := range commits {
		if offTargets.Has(id) {
			all = append(all, &landed.Work{Tip: id, Range: offTargets, Targets: ids, Stash: stashes[id]})
		} else {
			found[id] = cmp.Or(names[id], names[ids[0]])
		}
	}
	r.judge.search(l).Find(t, all)
	for _, work := range all {
		if work.Landing != nil && (work.Landing.Whole || !work.Stash) {
			found[work.Tip] = names[work.Landing.Target]
		}
	}
	return found
}
