package reach

import (
	"maps"
	"slices"

	"github.com/converge-gate/converge-gate/internal/forest"
	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/parse"
	"github.com/converge-gate/converge-gate/internal/witness"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// Settle gives each site its reasons or its witness. It is called after the
// working trees were read, and looks at the tips once more: work that was
// committed or stashed in between would be in neither answer. compared has each
// status, whose files were compared with the commit that it names.
func (r *Result) Settle(t *inquiry.Task, compared map[*forest.Site]inquiry.Got[parse.Status]) {
	if r.common.Settled() {
		t.Together(r.recheckRefs, func(t *inquiry.Task) { r.recheckHeads(t, compared) })
	}
	tips := map[*forest.Site][]*Tip{}
	for _, tip := range r.Tips {
		tips[tip.Site] = append(tips[tip.Site], tip)
	}
	for _, s := range r.scope.Sites {
		site := r.Sites[s]
		site.Adopt(r.common)
		r.addReasons(site.Ledger, tips[s])
		placed := !slices.ContainsFunc(tips[s], func(tip *Tip) bool { return tip.Disposition == report.Undetermined })
		if site.Settled() && placed && r.local != nil {
			site.Elsewhere = witness.NewElsewhere(r.claim(site, tips[s]), append(site.Answers, r.refs.Answer)...)
		}
	}
}

func (r *Result) recheckRefs(t *inquiry.Task) {
	if !r.scope.Shared {
		return
	}
	l, q := r.ledger(r.forest.Root), r.git.Question(probe.Refs)
	q.Again = true
	now := inquiry.Get(t, l, q, func(s string) ([]parse.Ref, error) {
		if s == r.refs.Answer.Stdout {
			return r.refs.Value, nil
		}
		return parse.Refs(s)
	})
	own := func(refs []parse.Ref) []parse.Ref {
		return slices.DeleteFunc(slices.Clone(refs), func(ref parse.Ref) bool { return r.isRecord(ref.Name) })
	}
	if now.OK && now.Answer.Stdout != r.refs.Answer.Stdout && !slices.Equal(own(now.Value), own(r.refs.Value)) {
		l.Add(forest.Changed("a branch, a tag or the stash"), r.refs.Answer, now.Answer)
	}
}

func (r *Result) recheckHeads(t *inquiry.Task, compared map[*forest.Site]inquiry.Got[parse.Status]) {
	known, l := r.forest.Known(), r.forest.Root.Ledger()
	for i, special := range r.forest.ResolveHeads(t, l, true) {
		s := known[i]
		if status := compared[s]; status.OK && status.Value.Head != s.Admin.Head() {
			r.ledger(s).Add(forest.Changed("HEAD"), append(slices.Clip(l.Answers), status.Answer)...)
		} else if !maps.Equal(special, s.Admin.Special) {
			r.ledger(s).Add(forest.Changed("HEAD"), l.Answers...)
		}
	}
	r.common.Adopt(l)
}

func (r *Result) addReasons(l *inquiry.Ledger, tips []*Tip) {
	var refOnly []string
	basis := []probe.Answer{r.refs.Answer}
	if r.local != nil {
		basis = append(basis, r.local.from...)
	}
	for _, tip := range tips {
		tip.Time = max(r.local.commit(tip.ID).Time, r.offDefault.commit(tip.ID).Time)
		switch tip.Code {
		case "":
			l.Answers = append(l.Answers, tip.from...)
		case verdict.RefOnly:
			name := tip.Ref
			if name == "" {
				name = "HEAD"
			}
			refOnly, tip.Message = append(refOnly, name), "reached only by a tag or another ref of which git keeps no remote record"
		default:
			reason := r.reason(tip)
			tip.Message = reason.Message
			l.Add(reason, slices.Concat(basis, tip.from)...)
		}
	}
	if len(refOnly) > 0 {
		summary := words.Count(len(refOnly), "ref") + " with no record of the remote's side"
		l.Add(verdict.Reason{
			Code: verdict.RefOnly, Summary: summary,
			Message: "some objects are reached only by " + summary + ": " + words.Some(refOnly),
			Items:   words.Names(refOnly, inquiry.MostItems), Count: len(refOnly),
			Hint: "--live asks the remote for them; or pass --allow ref-only",
		}, basis...)
	}
}

func (r *Result) reason(tip *Tip) verdict.Reason {
	reason := verdict.Reason{Code: tip.Code, Count: r.local.size(tip.ID)}
	for _, id := range r.local.first(tip.ID, shownCommits) {
		reason.Items = append(reason.Items, words.Line(words.Short(id)+" "+r.history.described[id].Subject))
	}
	commits, holder := words.Count(reason.Count, "commit"), "branch "+words.Name(tip.Name)
	switch {
	case tip.reflog && r.rules.Deep:
		holder = "only a reflog reaches " + tip.Name + ", which"
	case tip.reflog:
		holder = "the superproject's history records " + tip.Name + ", which"
	case tip.Kind == report.DetachedHolding:
		holder = "the detached HEAD"
	case tip.Kind == report.RefHolding:
		holder = words.Name(tip.Name)
	}
	switch tip.Code {
	case verdict.Stash:
		reason.Count, reason.Items = 1, reason.Items[:min(1, len(reason.Items))]
		reason.Summary = "1 stash entry"
		reason.Message = tip.Name + " exists only here: " + words.Line(r.history.described[tip.ID].Subject)
	case verdict.Squashed:
		reason.Summary = words.Count(reason.Count, "squashed commit")
		reason.Message = holder + " was squashed: " + tip.restsOn + ", but the intermediate versions in its " + commits + " exist only here"
		reason.Hint = "pass --allow squashed if the drafts do not matter"
	default:
		reason.Summary = words.Count(reason.Count, "unpushed commit")
		reason.Message = holder + " has " + words.Count(reason.Count, "unpushed commit") + r.whyUnpushed()
	}
	return reason
}

func (r *Result) whyUnpushed() string {
	switch {
	case !slices.ContainsFunc(r.Remotes, func(m *Remote) bool { return m.Distrust == "" }):
		return ": there is no remote"
	case r.rules.Live && r.common.Settled():
		return ": no ref on a remote reaches it now"
	}
	return ": no local record of a push"
}

func (r *Result) claim(site *Site, tips []*Tip) witness.Claim {
	c := witness.Claim{Site: site.Site, Message: "it has no commits yet"}
	restsOn, landed := set{}, ""
	for _, tip := range tips {
		if tip.restsOn != "" {
			restsOn[tip.restsOn] = true
		}
		if tip.byContent {
			landed = ", some by content alone, so that only their commit messages would be lost"
		}
	}
	if c.RestsOn = restsOn.sorted(); len(c.RestsOn) > inquiry.MostItems {
		c.RestsOn = append(c.RestsOn[:inquiry.MostItems], "and "+words.Count(len(restsOn)-inquiry.MostItems, "more ref"))
	}
	switch {
	case len(restsOn) == 1 && landed != "":
		c.Message = c.RestsOn[0] + ", and only its commit messages would be lost"
	case len(restsOn) == 1:
		c.Message = "its commits are reached by " + c.RestsOn[0]
	case len(restsOn) > 1:
		c.Message = "all its commits exist elsewhere" + landed + ", " + r.evidence.asOf
		if r.rules.Live {
			c.Message = "all its commits exist elsewhere" + landed + ", by " + r.anyEvidence()
		}
	}
	return c
}
