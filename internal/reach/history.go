package reach

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/forest"
	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/parse"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
)

// history is what the reflogs and the commits themselves say of where commits came from.
type history struct {
	// owners has the site of each HEAD whose reflog is read.
	owners    map[string]*forest.Site
	reflog    inquiry.Got[[]parse.ReflogEntry]
	described map[string]parse.Description
}

var (
	// madeByAction matches the reflog messages of commands that create the commit they move to.
	madeByAction = regexp.MustCompile(`^(commit|cherry-pick|revert|am)\b[^:]*:|^(merge|pull)\b.*: Merge made by` +
		`|^(rebase|pull)\b[^:]*\((pick|reword|edit|squash|fixup|continue|merge)\):|^(rebase|pull --rebase)[^:(]*: `)
	fastForward = regexp.MustCompile(`^[^:]*: ([Ff]ast-forward$|checkout |aborting|returning to )|^rebase finished`)
	pullRequest = regexp.MustCompile(`^fetch (.*[ +](refs/)?(pull|merge-requests)/\d+/\S*.*): (storing (ref|head)|fast-forward|forced-update)$`)
)

func madeBy(e parse.ReflogEntry) bool {
	return madeByAction.MatchString(e.Message) && (strings.HasPrefix(e.Message, "commit") || !fastForward.MatchString(e.Message))
}

// readReflog reads the reflog of every HEAD, and of the branches that pass the test.
func (r *Result) readReflog(t *inquiry.Task, branch func(parse.Ref) bool) {
	h := &r.history
	if h.owners != nil {
		return
	}
	h.owners = map[string]*forest.Site{}
	var names []string
	for _, s := range r.forest.Known() {
		if name := s.Admin.Ref("HEAD"); s.Admin.Head() != "" {
			names, h.owners[name] = append(names, name), s
		}
	}
	for _, ref := range r.refs.Value {
		if hasPrefix(ref.Name, "refs/heads/") && ref.Target == "" && branch(ref) {
			names = append(names, ref.Name)
		}
	}
	if h.reflog.OK = true; len(names) > 0 {
		h.reflog = inquiry.Get(t, r.common, r.git.Question(probe.Reflog, names...), parse.Reflog)
	}
	if !h.reflog.OK || len(h.reflog.Value) > 0 {
		return
	}
	// Reflogs may be off or expired. But git is also silent about one that it cannot read.
	for _, s := range r.forest.Known() {
		if s.Admin.Head() != "" && s.Admin.Has("logs") {
			if log := r.common.Read(t, s.Admin.Dir+"/logs/HEAD"); log.Value.Text != "" {
				r.common.Add(refused("git lists no reflog entry, although there are some"), h.reflog.Answer, log.Answer)
				return
			}
		}
	}
}

// addReflogTips adds every commit in a reflog under --deep. In a submodule it
// adds those made there in any case, since the superproject may record one.
func (r *Result) addReflogTips(t *inquiry.Task) {
	if !r.rules.Deep && r.forest.Super == nil {
		return
	}
	r.readReflog(t, func(parse.Ref) bool { return true })
	for _, e := range r.history.reflog.Value {
		if r.rules.Deep || madeBy(e) {
			tip := Tip{
				Kind: report.DetachedHolding, Name: words.Short(e.ID), Site: r.history.owners[e.Ref], object: parse.Object{ID: e.ID},
				reflog: true, from: []probe.Answer{r.history.reflog.Answer},
			}
			if tip.Site == nil {
				tip.Site, tip.shared = r.forest.Root, true
			}
			r.addTip(tip)
		}
	}
}

func (r *Result) describe(t *inquiry.Task, ids set) {
	if r.history.described == nil {
		r.history.described = map[string]parse.Description{}
	}
	lines := slices.DeleteFunc(ids.sorted(), func(id string) bool { return r.history.described[id].ID != "" })
	if len(lines) == 0 {
		return
	}
	for _, d := range inquiry.Get(t, r.common, r.git.Question(probe.Describe, lines...), parse.Counted(len(lines), parse.Descriptions)).Value {
		r.history.described[d.ID] = d
	}
}

// madeHere returns those of the commits that a reflog shows being made, or that
// the user committed after the oldest reflog entry.
func (r *Result) madeHere(t *inquiry.Task, commits set) set {
	made := set{}
	oldest := int64(math.MaxInt64)
	for _, e := range r.history.reflog.Value {
		if oldest = min(oldest, e.Time); commits[e.ID] && madeBy(e) {
			made[e.ID] = true
		}
	}
	if len(r.history.reflog.Value) == 0 {
		oldest = -1 // with no reflog, nothing shows that a commit is older than the clone
	}
	for _, tip := range r.all {
		if tip.Kind == report.StashHolding && commits[tip.ID] {
			made[tip.ID] = true
		}
	}
	email, recent := r.forest.Config.Value.Get("user", "", "email"), set{}
	for id := range commits {
		if !made[id] && email != "" && r.local.commit(id).Time > oldest {
			recent[id] = true
		}
	}
	r.describe(t, recent)
	for id := range recent {
		if strings.EqualFold(r.history.described[id].Committer, email) {
			made[id] = true
		}
	}
	return made
}

// weakSources adds, to those already known, the reflog's entries for the clone
// and for fetched pull requests. Under --live the remote speaks for itself.
func (r *Result) weakSources() []source {
	weak := slices.DeleteFunc(slices.Clone(r.evidence.sources), func(s source) bool { return !s.weak || s.Type != "commit" })
	if r.rules.Live {
		return weak
	}
	trusted := func(where string) bool {
		return r.remoteAt(where) != nil || slices.ContainsFunc(r.Remotes, func(m *Remote) bool { return m.Name == where && m.Distrust == "" })
	}
	for _, e := range r.history.reflog.Value {
		if url, ok := strings.CutPrefix(e.Message, "clone: from "); ok && r.remoteAt(url) != nil {
			weak = append(weak, source{parse.Object{ID: e.ID}, "the reflog's entry for the clone", true})
		} else if m := pullRequest.FindStringSubmatch(e.Message); m != nil && slices.ContainsFunc(strings.Fields(m[1]), trusted) {
			weak = append(weak, source{parse.Object{ID: e.ID}, "the reflog's entry for a fetched pull request", true})
		}
	}
	return weak
}

// applyWeak clears what the weak sources reach, unless a source leads to a commit that was made here.
func (r *Result) applyWeak(t *inquiry.Task) map[string]string {
	weak := r.weakSources()
	// A source may lie beyond every tip. That matters only for a commit the reflog does not show being made.
	unexplained := r.local.reach(r.openTips()...)
	for _, e := range r.history.reflog.Value {
		if madeBy(e) {
			delete(unexplained, e.ID)
		}
	}
	if len(weak) == 0 || len(unexplained) == 0 {
		return nil
	}
	starts := set{}
	for _, s := range weak {
		starts[s.ID] = true
	}
	reached := askRange(t, r.common, r.git, "", starts, r.evidence.commits)
	if reached == nil {
		return nil
	}
	shared := set{}
	for _, c := range reached.commits {
		if reached.has(c.ID) && r.local.has(c.ID) {
			shared[c.ID] = true
		}
	}
	tainted := reached.leadingTo(r.madeHere(t, shared))
	if !r.common.Settled() {
		return nil
	}
	cleared, seen := map[string]string{}, set{}
	for _, s := range weak {
		if !tainted[s.ID] {
			reached.visit(s.ID, seen, func(c parse.Commit) bool {
				cleared[c.ID], r.local.removed[c.ID] = s.what, true
				return true
			})
		}
	}
	return cleared
}

// keepRecorded keeps those of a submodule's reflog tips that its superproject's history records.
func (r *Result) keepRecorded(t *inquiry.Task, tips []*Tip) []*Tip {
	// A commit that records another is no older than it, a wrong clock aside.
	const clockError = 30 * 24 * 60 * 60
	since := int64(math.MaxInt64)
	for _, tip := range tips {
		since = min(since, max(0, r.local.commit(tip.ID).Time-clockError))
	}
	super := r.forest.Super.Git()
	ask := func(since int64) inquiry.Got[[]string] {
		q := super.Question(probe.Since)
		q.Args = probe.ListOf(strconv.FormatInt(since, 10))
		return inquiry.Get(t, r.common, q, parse.Lines)
	}
	commits := ask(since)
	if commits.OK && len(commits.Value) == 0 {
		// Only the whole history is sure not to be empty.
		if commits = ask(0); commits.OK && len(commits.Value) == 0 && r.forest.Super.Admin.Head() != "" {
			r.common.Add(refused("git lists no commit of the superproject"), commits.Answer)
		}
	}
	recorded := set{}
	for _, diff := range askWrites(t, r.common, super, commits.Value).Value {
		for _, w := range diff.Writes {
			recorded[w.After.ID] = true
		}
	}
	return slices.DeleteFunc(tips, func(tip *Tip) bool { return !recorded[tip.ID] })
}
