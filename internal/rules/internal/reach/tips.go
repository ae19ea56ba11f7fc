package reach

import (
	"fmt"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
)

// perWorktree has the prefixes of the refs of which each worktree has its own.
var perWorktree = []string{"refs/worktree/", "refs/bisect/", "refs/rewritten/"}

func hasPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// A tipFinder collects the tips.
type tipFinder struct {
	*repository
	tips []*Tip
}

// findTips lists the HEADs, the refs other than remote-tracking ones, the stash entries and the
// autostashes. It includes tips that are out of scope, because they affect the others: a detached HEAD is
// judged differently if a tag reaches its commit.
func findTips(t *inquiry.Task, repo *repository) []*Tip {
	f := &tipFinder{repository: repo}
	f.addAll(t)
	return f.tips
}

// withoutNeedlessTags drops the tags if they are out of scope, and only branches and stash entries are in it.
// No tag changes the verdict on those, and walking back to a project's first release takes longer than all else.
func (r *repository) withoutNeedlessTags(tips []*Tip) []*Tip {
	dependsOnTags := func(tip *Tip) bool {
		return r.inScope(tip) && tip.Kind != report.BranchHolding && tip.Kind != report.StashHolding
	}
	if slices.ContainsFunc(tips, dependsOnTags) {
		return tips
	}
	return slices.DeleteFunc(tips, (*Tip).IsTag)
}

func (f *tipFinder) addTip(tip Tip) { f.tips = append(f.tips, newTip(tip)) }

func (f *tipFinder) addAll(t *inquiry.Task) {
	root := f.forest.Root
	checkedOut := map[string]string{}
	for _, s := range f.forest.Known() {
		if f.refPatterns == nil || f.sites[s] != nil {
			f.addHead(s)
		}
		checkedOut[s.Admin.Branch] = s.Admin.Head()
	}
	for _, ref := range f.refs.Value {
		switch {
		case ref.Target != "": // a symbolic ref reaches nothing that its target does not
		case isPin(ref.Name):
			f.addPin(ref)
		case ref.Name != "refs/stash" && checkedOut[ref.Name] != ref.ID && !f.records.IsRecord(ref.Name):
			f.addRef(root, ref, !hasPrefix(ref.Name, perWorktree...))
		}
	}
	t.Together(f.addStash, func(t *inquiry.Task) {
		inquiry.Each(t, f.scope.Sites, func(t *inquiry.Task, s *forest.Site) {
			f.addOwnRefs(t, s)
			f.addAutostashes(t, s)
		})
	})
}

func (f *tipFinder) addRef(s *forest.Site, ref parse.Ref, shared bool) {
	tip := Tip{Kind: report.RefHolding, Name: ref.Name, Ref: ref.Name, Site: s, object: ref.Object, shared: shared}
	if branch, ok := strings.CutPrefix(ref.Name, "refs/heads/"); ok {
		tip.Kind = report.BranchHolding
		tip.Name = branch
	}
	f.addTip(tip)
}

// addPin adds a ref of the trash. It skips the pins of reflog entries, because there are many and no
// caller needs them.
func (f *tipFinder) addPin(ref parse.Ref) {
	if f.scope.Shared && ref.Type == "commit" && !strings.Contains(ref.Name, "/log/") {
		f.addTip(Tip{Kind: report.DetachedHolding, Name: ref.Name, Ref: ref.Name, Site: f.forest.Root, object: ref.Object, shared: true, pin: true})
	}
}

// addHead adds the HEAD of a worktree, as its branch or as a detached HEAD.
func (f *tipFinder) addHead(s *forest.Site) {
	a := s.Admin
	head := a.Special["HEAD"]
	switch {
	case !f.forest.Heads.Settled():
	case head.ID == "" && a.Branch != "" && !f.refs.has(a.Branch): // a branch with no commits yet
	case head.Type != "commit":
		f.ledger(s).Add(refused("HEAD names no commit that git can read"), f.forest.Heads.Answers...)
	case a.Branch == "":
		f.addTip(Tip{Kind: report.DetachedHolding, Name: s.Found.Site, Site: s, object: head})
	default:
		if f.refs.OK && !f.refs.has(a.Branch) && !hasPrefix(a.Branch, perWorktree...) {
			f.common.Add(refused("the list of refs lacks "+words.Name(a.Branch)+", which is checked out"), f.refs.Answer)
		}
		f.addTip(Tip{Kind: report.BranchHolding, Name: strings.TrimPrefix(a.Branch, "refs/heads/"), Ref: a.Branch, Site: s, object: head})
	}
}

// addStash adds every stash entry. They come from the reflog of refs/stash, since the ref itself reaches
// only the newest.
func (f *tipFinder) addStash(t *inquiry.Task) {
	top, root := f.refs.byName["refs/stash"], f.forest.Root
	own := !f.scope.Shared && f.scope.OwnStash != nil && len(f.scope.Sites) > 0
	if top.ID == "" || !f.scope.Shared && !own {
		return
	}
	if own {
		root = f.scope.Sites[0]
	}
	l := f.ledger(root)
	entries := inquiry.Get(t, l, f.git.Question(probe.Reflog, top.Name), parse.Reflog)
	if !f.forest.Reftable() {
		// Git silently skips a reflog that it cannot read, and an entry whose commit is gone. So count the lines
		// of the file too.
		log := l.Read(t, f.forest.RefDir(f.forest.Root.Admin)+"/logs/refs/stash")
		if entries.OK && strings.Count(log.Value.Text, "\n") > len(entries.Value) {
			l.Add(refused("git lists fewer stash entries than its log has"), entries.Answer, log.Answer)
		}
	}
	if len(entries.Value) == 0 || entries.Value[0].ID != top.ID {
		f.addTip(Tip{Kind: report.StashHolding, Name: top.Name, Site: root, object: top.Object, shared: true})
	}
	for i, e := range entries.Value {
		tip := Tip{
			Kind: report.StashHolding, Name: fmt.Sprintf("stash@{%d}", i), Site: root, object: parse.Object{ID: e.ID},
			shared: !own || !f.scope.OwnStash(e), from: []probe.Answer{entries.Answer}, branch: e.StashedOn(),
		}
		f.addTip(tip)
	}
}

// addOwnRefs adds the per-worktree refs of a linked worktree, such as refs/bisect/bad. Git lists them only
// when it runs in that worktree.
func (f *tipFinder) addOwnRefs(t *inquiry.Task, s *forest.Site) {
	l := f.ledger(s)
	if s == f.forest.Root {
		return
	}
	if !f.forest.Reftable() {
		dir := f.forest.RefDir(s.Admin)
		if dir == s.Admin.Dir && !s.Admin.Has("refs") {
			return
		}
		if !slices.ContainsFunc(l.Walk(t, dir+"/refs").Value, func(e listing.Record) bool { return e.Kind != listing.Dir }) {
			return
		}
	}
	// Ask for one shared ref too. Then a complete answer is never empty, and cannot be confused with that of a
	// git that died.
	patterns := perWorktree
	if i := slices.IndexFunc(f.refs.Value, func(ref parse.Ref) bool { return !hasPrefix(ref.Name, perWorktree...) }); i >= 0 {
		patterns = append(slices.Clone(perWorktree), f.refs.Value[i].Name)
	}
	q := s.Git().Question(probe.Refs)
	q.Args = probe.ListOf(patterns...)
	got := inquiry.Get(t, l, q, parse.Refs)
	if got.OK && len(got.Value) == 0 && len(patterns) > len(perWorktree) {
		l.Add(refused("git lists no refs through this worktree, not even a shared one"), got.Answer)
	}
	for _, ref := range got.Value {
		if hasPrefix(ref.Name, perWorktree...) {
			f.addRef(s, ref, false)
		}
	}
}

// addAutostashes adds the changes that a paused merge or rebase has put aside with --autostash. They are
// not in the stash.
func (f *tipFinder) addAutostashes(t *inquiry.Task, s *forest.Site) {
	ids := []string{s.Admin.Special["MERGE_AUTOSTASH"].ID}
	var from []probe.Answer
	for _, dir := range []string{"rebase-merge", "rebase-apply"} {
		if s.Admin.Has(dir) {
			file := f.ledger(s).Read(t, s.Admin.Dir+"/"+dir+"/autostash")
			ids = append(ids, strings.TrimSpace(file.Value.Text))
			from = append(from, file.Answer)
		}
	}
	for _, id := range ids {
		if parse.IsID(id) {
			f.addTip(Tip{Kind: report.StashHolding, Name: "autostash", Site: s, object: parse.Object{ID: id}, from: from})
		} else if id != "" {
			f.ledger(s).Add(refused("the autostash of a paused rebase names no commit"), from...)
		}
	}
}
