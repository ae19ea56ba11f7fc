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

// A secondLook notices what changed while the working trees were read. Work that
// was committed or stashed in between would be neither in a tip nor in a status.
type secondLook struct {
	*repository
	// statuses has each site's status, whose files were compared with the commit that it names.
	statuses map[*forest.Site]inquiry.Got[parse.Status]
}

// run gives a reason to each site whose HEAD or refs are not what they were.
func (look *secondLook) run(t *inquiry.Task) {
	t.Together(look.recheckRefs, look.recheckHeads)
}

func (look *secondLook) recheckRefs(t *inquiry.Task) {
	q := refsQuestion(look.forest, look.lean)
	q.Again = true
	now := inquiry.Get(t, look.common, q, func(s string) ([]parse.Ref, error) {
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
	if !slices.Equal(own(now.Value), own(look.refs.Value)) {
		look.ledger(look.forest.Root).Add(forest.Changed("a branch, a tag or the stash"), look.refs.Answer, now.Answer)
	}
	after := newRefList(now)
	look.recheckSupports(t, after)
	look.recheckStash(t, after)
}

// recheckSupports makes each site busy that rests on a commit which a ref has let go of.
// A tracking ref that moved forward lets go of nothing.
func (look *secondLook) recheckSupports(t *inquiry.Task, now refList) {
	left, held := graph.Set{}, graph.Set{}
	for _, ref := range look.refs.Value {
		if ref.Type == "commit" && now.byName[ref.Name].ID != ref.ID && !isPin(ref.Name) {
			left[ref.ID] = true
		}
	}
	for _, ref := range now.Value {
		believed := look.records.Current(ref.Name) || ref.ID != look.refs.byName[ref.Name].ID
		if ref.Type == "commit" && ref.Target == "" && look.records.IsRecord(ref.Name) && believed {
			held[ref.ID] = true
		}
	}
	lost := graph.Ask(t, look.common, look.git, "", left, held)
	for s, ids := range look.supports {
		if slices.ContainsFunc(ids, lost.Has) {
			look.ledger(s).Add(forest.Changed("a ref that its proof rests on"), append(slices.Clip(lost.Answers()), look.refs.Answer, now.Answer)...)
		}
	}
}

// recheckStash makes every working tree busy if the newest stash entry was popped. It
// may have gone into one that had been read, and the stash does not say which.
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
		if told := s == look.forest.Root && look.scope.Shared; s.Tree && !told {
			look.ledger(s).Add(forest.Changed("the stash"), look.refs.Answer, now.Answer)
		}
	}
}

func (look *secondLook) recheckHeads(t *inquiry.Task) {
	known, l := look.forest.Known(), look.forest.Root.Ledger()
	if look.scope.Alone {
		known = look.scope.Sites
	}
	for i, special := range look.forest.ResolveHeads(t, l, known, true) {
		s := known[i]
		if status := look.statuses[s]; status.OK && status.Value.Head != s.Admin.Head() {
			look.ledger(s).Add(forest.Changed("HEAD"), append(slices.Clip(l.Answers), status.Answer)...)
		} else if !maps.Equal(special, s.Admin.Special) {
			look.ledger(s).Add(forest.Changed("HEAD"), l.Answers...)
		}
	}
	look.common.Adopt(l)
}
