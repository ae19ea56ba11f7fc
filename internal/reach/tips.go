package reach

import (
	"fmt"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/forest"
	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/listing"
	"github.com/converge-gate/converge-gate/internal/parse"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

var perWorktree = []string{"refs/worktree/", "refs/bisect/", "refs/rewritten/"}

func hasPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// readRefs reports whether the list is good enough to find work at risk with. Git
// passes over a directory of refs that it cannot read in silence, so they are walked too.
func (r *Result) readRefs(t *inquiry.Task) bool {
	dirs := r.common.Walk(t, r.forest.Common+"/refs/.", "dirs")
	r.refs = inquiry.Get(t, r.common, r.git.Question(probe.Refs), parse.Refs)
	r.byName = make(map[string]parse.Ref, len(r.refs.Value))
	for _, ref := range r.refs.Value {
		r.byName[ref.Name] = ref
	}
	evidenceHidden := slices.ContainsFunc(dirs.Value, func(d listing.Record) bool {
		return d.Kind == listing.Denied && (d.Text == "." || strings.HasPrefix(d.Text, "remotes"))
	})
	// A warning about one broken ref leaves the others listed.
	a := r.refs.Answer
	_, err := parse.Lines(a.Stdout)
	return !evidenceHidden && a.State == probe.Answered && a.Exit == 0 && err == nil
}

func (r *Result) addTip(tip Tip) {
	if tip.ID, tip.Disposition = tip.object.ID, report.Undetermined; tip.object.Type == "" {
		tip.object.Type = "commit"
	}
	r.all = append(r.all, &tip)
}

func (r *Result) addRef(s *forest.Site, ref parse.Ref, shared bool) {
	tip := Tip{Kind: report.RefHolding, Name: ref.Name, Ref: ref.Name, Site: s, object: ref.Object, shared: shared}
	if branch, ok := strings.CutPrefix(ref.Name, "refs/heads/"); ok {
		tip.Kind, tip.Name = report.BranchHolding, branch
	}
	r.addTip(tip)
}

func (r *Result) findTips(t *inquiry.Task) {
	root := r.forest.Root
	checkedOut := map[string]string{}
	for _, s := range r.forest.Known() {
		r.addHead(s)
		checkedOut[s.Admin.Branch] = s.Admin.Head()
	}
	for _, ref := range r.refs.Value {
		// A symbolic ref reaches nothing that its target does not.
		if ref.Target == "" && ref.Name != "refs/stash" && checkedOut[ref.Name] != ref.ID && !r.isRecord(ref.Name) {
			r.addRef(root, ref, !hasPrefix(ref.Name, perWorktree...))
		}
	}
	t.Together(r.addStash, func(t *inquiry.Task) {
		inquiry.Each(t, r.scope.Sites, func(t *inquiry.Task, s *forest.Site) {
			r.addOwnRefs(t, s)
			r.addAutostashes(t, s)
		})
	})
}

// ledger returns the site's ledger, or one that is thrown away if it is out of scope.
func (r *Result) ledger(s *forest.Site) *inquiry.Ledger {
	if site := r.Sites[s]; site != nil {
		return site.Ledger
	}
	return s.Ledger()
}

func (r *Result) addHead(s *forest.Site) {
	a := s.Admin
	head := a.Special["HEAD"]
	switch {
	case !r.forest.Heads.Settled():
	case head.ID == "" && a.Branch != "" && !r.Has(a.Branch): // unborn
	case head.Type != "commit":
		r.ledger(s).Add(refused("HEAD names no commit that git can read"), r.forest.Heads.Answers...)
	case a.Branch == "":
		r.addTip(Tip{Kind: report.DetachedHolding, Name: s.Found.Site, Site: s, object: head})
	default:
		if r.refs.OK && !r.Has(a.Branch) && !hasPrefix(a.Branch, perWorktree...) {
			r.common.Add(refused("the list of refs lacks "+words.Name(a.Branch)+", which is checked out"), r.refs.Answer)
		}
		r.addTip(Tip{Kind: report.BranchHolding, Name: strings.TrimPrefix(a.Branch, "refs/heads/"), Ref: a.Branch, Site: s, object: head})
	}
}

func refused(message string) verdict.Reason {
	return verdict.Reason{Code: verdict.GitRefused, Summary: "git refused", Message: message, Hint: "run again; if it stays, git fsck says what is damaged"}
}

// addStash lists every entry: refs/stash itself reaches only the newest.
func (r *Result) addStash(t *inquiry.Task) {
	top, root := r.byName["refs/stash"], r.forest.Root
	if top.ID == "" || !r.scope.Shared {
		return
	}
	l := r.ledger(root)
	entries := inquiry.Get(t, l, r.git.Question(probe.Reflog, top.Name), parse.Reflog)
	if !r.forest.Reftable() {
		// Git says nothing of a reflog that it cannot read, or of an entry whose commit is gone.
		log := l.Read(t, r.forest.Common+"/logs/refs/stash")
		if entries.OK && strings.Count(log.Value.Text, "\n") > len(entries.Value) {
			l.Add(refused("git lists fewer stash entries than its log has"), entries.Answer, log.Answer)
		}
	}
	if len(entries.Value) == 0 || entries.Value[0].ID != top.ID {
		r.addTip(Tip{Kind: report.StashHolding, Name: top.Name, Site: root, object: top.Object, shared: true})
	}
	for i, e := range entries.Value {
		r.addTip(Tip{
			Kind: report.StashHolding, Name: fmt.Sprintf("stash@{%d}", i), Site: root, object: parse.Object{ID: e.ID},
			shared: true, from: []probe.Answer{entries.Answer},
		})
	}
}

// addOwnRefs adds the refs that only a linked worktree's own git directory shows.
func (r *Result) addOwnRefs(t *inquiry.Task, s *forest.Site) {
	l := r.ledger(s)
	if s == r.forest.Root {
		return
	}
	if !r.forest.Reftable() {
		if !s.Admin.Has("refs") {
			return
		}
		if !slices.ContainsFunc(l.Walk(t, s.Admin.Dir+"/refs").Value, func(e listing.Record) bool { return e.Kind != listing.Dir }) {
			return
		}
	}
	// One shared ref is asked for too, so that a whole answer is never empty.
	patterns := perWorktree
	if i := slices.IndexFunc(r.refs.Value, func(ref parse.Ref) bool { return !hasPrefix(ref.Name, perWorktree...) }); i >= 0 {
		patterns = append(slices.Clone(perWorktree), r.refs.Value[i].Name)
	}
	q := s.Git().Question(probe.Refs)
	q.Args = probe.ListOf(patterns...)
	got := inquiry.Get(t, l, q, parse.Refs)
	if got.OK && len(got.Value) == 0 && len(patterns) > len(perWorktree) {
		l.Add(refused("git lists no refs through this worktree, not even a shared one"), got.Answer)
	}
	for _, ref := range got.Value {
		if hasPrefix(ref.Name, perWorktree...) {
			r.addRef(s, ref, false)
		}
	}
}

func (r *Result) addAutostashes(t *inquiry.Task, s *forest.Site) {
	ids := []string{s.Admin.Special["MERGE_AUTOSTASH"].ID}
	var from []probe.Answer
	for _, dir := range []string{"rebase-merge", "rebase-apply"} {
		if s.Admin.Has(dir) {
			file := r.ledger(s).Read(t, s.Admin.Dir+"/"+dir+"/autostash")
			ids, from = append(ids, strings.TrimSpace(file.Value.Text)), append(from, file.Answer)
		}
	}
	for _, id := range ids {
		if parse.IsID(id) {
			r.addTip(Tip{Kind: report.StashHolding, Name: "autostash", Site: s, object: parse.Object{ID: id}, from: from})
		} else if id != "" {
			r.ledger(s).Add(refused("the autostash of a paused rebase names no commit"), from...)
		}
	}
}
