package reach

import (
	"maps"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// A secondLook notices what changed while the working trees were read. Suppose someone commits a file
// after the refs were listed and before "git status" ran. The refs then lack the commit and the status is
// clean, so without a second look the work would be seen nowhere.
type secondLook struct {
	*repository
	// statuses has the "git status" of each worktree. A status names the HEAD that it compared the files with.
	statuses map[*forest.Site]inquiry.Got[parse.Status]
	// refsNow is the question that lists the refs as they are now. If their files are untouched, it is the first one.
	refsNow probe.Question
}

// run gives a reason to each worktree whose HEAD or refs have changed since they were first read.
func (look *secondLook) run(t *inquiry.Task) {
	look.refsNow = refsQuestion(look.forest, look.refPatterns)
	look.refsNow.Again = !look.forest.RefsAreUntouched(t, look.common)
	t.Together(look.recheckRefs, look.recheckHeads)
}

// recheckRefs compares the refs with their first listing. A change to a local ref in scope is a reason. A change to
// a tracking ref, as by a background fetch, is a reason only if it takes evidence away.
func (look *secondLook) recheckRefs(t *inquiry.Task) {
	now := inquiry.Get(t, look.common, look.refsNow, func(s string) ([]parse.Ref, error) {
		if s == look.refs.Answer.Stdout {
			return look.refs.Value, nil
		}
		return parse.Refs(s)
	})
	if !now.OK || now.Answer.Stdout == look.refs.Answer.Stdout {
		return
	}
	own := func(refs []parse.Ref) []parse.Ref {
		return slices.DeleteFunc(slices.Clone(refs), func(ref parse.Ref) bool {
			return look.records.IsRecord(ref.Name) || isPin(ref.Name) || !look.scope.Shared && !hasPrefix(ref.Name, perWorktree...)
		})
	}
	after := look.newRefList(now)
	if !slices.Equal(own(after.Value), own(look.refs.Value)) {
		look.ledger(look.forest.Root).Add(forest.Changed("a branch, a tag or the stash"), look.refs.Answer, now.Answer)
	}
	look.recheckDependencies(t, after)
	look.recheckStash(t, after)
}

// recheckDependencies gives a reason to each worktree whose proof depends on a commit that has lost its
// ref.
//
//	  C        origin/login, before
//	 /
//	A---B      origin/login, after a forced update was fetched
//
// The range from the old positions of the refs that moved, less what the tracking refs reach now, is C. A
// worktree at C has lost its evidence. If origin/login had moved forward from C, the range would be empty.
func (look *secondLook) recheckDependencies(t *inquiry.Task, now refList) {
	oldPositions, onRemotes := graph.Set{}, graph.Set{}
	for _, ref := range look.refs.Value {
		if ref.Type == "commit" && now.byName[ref.Name].ID != ref.ID && !isPin(ref.Name) {
			oldPositions[ref.ID] = true
		}
	}
	for _, ref := range now.Value {
		believed := look.records.Current(ref.Name) || ref.ID != look.refs.byName[ref.Name].ID
		if ref.Type == "commit" && ref.Target == "" && look.records.IsRecord(ref.Name) && believed {
			onRemotes[ref.ID] = true
		}
	}
	lost := graph.Ask(t, look.common, look.git, "", oldPositions, onRemotes)
	for s, ids := range look.dependsOn {
		if slices.ContainsFunc(ids, lost.Has) {
			look.ledger(s).Add(forest.Changed("a ref that showed its commits to be saved"), append(slices.Clip(lost.Answers()), look.refs.Answer, now.Answer)...)
		}
	}
}

// recheckStash gives every worktree a reason if the newest stash entry has disappeared. It may have been
// popped into a working tree that was already read, and git does not record which one.
func (look *secondLook) recheckStash(t *inquiry.Task, now refList) {
	before, after := look.refs.byName["refs/stash"].ID, now.byName["refs/stash"].ID
	if before == "" || before == after {
		return
	}
	if after != "" {
		q := look.git.Question(probe.Reflog, "refs/stash")
		q.Again = true
		if slices.ContainsFunc(inquiry.Get(t, look.common, q, parse.Reflog).Value, func(e parse.ReflogEntry) bool { return e.ID == before }) {
			return
		}
	}
	for _, s := range look.scope.Sites {
		if reported := s == look.forest.Root && look.scope.Shared; s.Tree && !reported {
			look.ledger(s).Add(forest.Changed("the stash"), look.refs.Answer, now.Answer)
		}
	}
}

// recheckHeads gives a reason to each worktree whose HEAD has moved, or whose status was taken against
// another HEAD.
func (look *secondLook) recheckHeads(t *inquiry.Task) {
	known, l := look.forest.Known(), look.forest.Root.Ledger()
	if look.scope.Alone {
		known = look.scope.Sites
	}
	for i, special := range look.forest.ResolveHeads(t, l, known, look.refsNow, true) {
		s := known[i]
		look.ledger(s).Adopt(&inquiry.Ledger{Answers: s.Admin.HeadReadAgain})
		if status := look.statuses[s]; status.OK && status.Value.Head != s.Admin.Head() {
			look.ledger(s).Add(forest.Changed("HEAD"), append(slices.Clip(l.Answers), status.Answer)...)
		} else if !maps.Equal(special, s.Admin.Special) {
			look.ledger(s).Add(forest.Changed("HEAD"), l.Answers...)
		}
	}
	look.common.Adopt(l)
}
