package reach

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
)

// history is what the reflogs and the commits themselves say of where commits came from.
type history struct {
	*repository
	// owners has the site of each HEAD whose reflog is read.
	owners    map[string]*forest.Site
	reflog    inquiry.Got[[]parse.ReflogEntry]
	described map[string]parse.Description
}

func newHistory(repo *repository) *history {
	return &history{repository: repo, described: map[string]parse.Description{}}
}

var (
	// madeByAction matches the reflog messages of commands that create the commit they move to.
	madeByAction = regexp.MustCompile(`^(commit|cherry-pick|revert|am)\b[^:]*:|^(merge|pull)\b.*: Merge made by` +
		`|^(rebase|pull)\b[^:]*\((pick|reword|edit|squash|fixup|continue|merge)\):|^(rebase|pull --rebase)[^:(]*: `)
	fastForward = regexp.MustCompile(`^[^:]*: ([Ff]ast-forward$|checkout |aborting|returning to )|^rebase finished`)
)

func madeBy(e parse.ReflogEntry) bool {
	return madeByAction.MatchString(e.Message) && (strings.HasPrefix(e.Message, "commit") || !fastForward.MatchString(e.Message))
}

// readReflog reads the reflog of every HEAD, and of the branches that pass the test. Only the first call reads.
func (h *history) readReflog(t *inquiry.Task, branch func(parse.Ref) bool) {
	if h.owners != nil {
		return
	}
	h.owners = map[string]*forest.Site{}
	var names []string
	for _, s := range h.forest.Known() {
		if name := s.Admin.Ref("HEAD"); s.Admin.Head() != "" {
			names = append(names, name)
			h.owners[name] = s
		}
	}
	for _, ref := range h.refs.Value {
		if hasPrefix(ref.Name, "refs/heads/") && ref.Target == "" && branch(ref) {
			names = append(names, ref.Name)
		}
	}
	h.reflog.OK = true
	if len(names) > 0 {
		h.reflog = inquiry.Get(t, h.common, h.git.Question(probe.Reflog, names...), parse.Reflog)
	}
	if !h.reflog.OK || len(h.reflog.Value) > 0 {
		return
	}
	// Reflogs may be off or expired. But git is also silent about one that it cannot read.
	for _, s := range h.forest.Known() {
		if s.Admin.Head() != "" && s.Admin.Has("logs") {
			if log := h.common.Read(t, h.forest.RefDir(s.Admin)+"/logs/HEAD"); log.Value.Text != "" {
				h.common.Add(refused("git lists no reflog entry, although there are some"), h.reflog.Answer, log.Answer)
				return
			}
		}
	}
}

// describe learns the subject and the committer of each commit.
func (h *history) describe(t *inquiry.Task, ids graph.Set) {
	lines := slices.DeleteFunc(ids.Sorted(), func(id string) bool { return h.described[id].ID != "" })
	if len(lines) == 0 {
		return
	}
	for _, d := range inquiry.Get(t, h.common, h.git.Question(probe.Describe, lines...), parse.Counted(len(lines), parse.Descriptions)).Value {
		h.described[d.ID] = d
	}
}

// madeHere returns those of the commits that a reflog shows being made, that jj
// keeps, or that the user committed since the clone was made.
func (h *history) madeHere(t *inquiry.Task, commits graph.Set, tips []*Tip, local *graph.Graph) graph.Set {
	made := graph.Set{}
	for _, e := range h.reflog.Value {
		if commits[e.ID] && madeBy(e) {
			made[e.ID] = true
		}
	}
	underJJ := graph.Set{}
	for _, tip := range tips {
		if tip.Kind == report.StashHolding && commits[tip.ID] {
			made[tip.ID] = true
		}
		// jj writes no reflog, and has an identity of its own.
		if strings.HasPrefix(tip.Ref, "refs/jj/keep/") {
			local.Visit(tip.ID, underJJ, nil)
		}
	}
	born, recent := h.birth(), graph.Set{}
	for id := range commits {
		if underJJ[id] {
			made[id] = true
		}
		if !made[id] && h.email() != "" && local.Commit(id).Time > born {
			recent[id] = true
		}
	}
	maps.Copy(made, h.committedByUser(t, recent))
	return made
}

func (h *history) email() string { return h.forest.Config.Value.Get("user", "", "email") }

func (h *history) committedByUser(t *inquiry.Task, commits graph.Set) graph.Set {
	h.describe(t, commits)
	found := graph.Set{}
	for id := range commits {
		if strings.EqualFold(h.described[id].Committer, h.email()) {
			found[id] = true
		}
	}
	return found
}

// birth returns a time, in Unix seconds, before which nothing was made in this clone.
func (h *history) birth() int64 {
	if len(h.reflog.Value) == 0 {
		return -1 // with no reflog, nothing shows that a commit is older than the clone
	}
	oldest := int64(math.MaxInt64)
	for _, e := range h.reflog.Value {
		oldest = min(oldest, e.Time)
	}
	// Reflog entries expire. What git init wrote, such as description and hooks, stays as it was.
	for _, entry := range h.forest.Root.Admin.Listing.Value {
		oldest = min(oldest, entry.Time)
	}
	return oldest
}

// sinceQuestion asks for every commit from a time on.
func sinceQuestion(git inquiry.Git, seconds int64) probe.Question {
	q := git.Question(probe.Since)
	q.Args = probe.ListOf(strconv.FormatInt(seconds, 10))
	return q
}
