package reach

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
)

// authorship tells which commits were made in this clone, going by the reflogs and by the committers.
type authorship struct {
	*repository
	// owners has the worktree of each HEAD, by the name of that HEAD. It is nil until readReflog runs.
	owners    map[string]*forest.Site
	reflog    inquiry.Got[[]parse.ReflogEntry]
	described map[string]parse.Description
}

func newAuthorship(repo *repository) *authorship {
	return &authorship{repository: repo, described: map[string]parse.Description{}}
}

var (
	// creatingCommand matches the reflog messages of commands that create the commit they move to.
	creatingCommand = lazy.Regexp(`^(commit|cherry-pick|revert|am)\b[^:]*:|^(merge|pull)\b.*: Merge made by` +
		`|^(rebase|pull)\b[^:]*\((pick|reword|edit|squash|fixup|continue|merge)\):|^(rebase|pull --rebase)[^:(]*: `)
	// fastForward matches the messages with which the same commands only move to an existing commit.
	fastForward = lazy.Regexp(`^[^:]*: ([Ff]ast-forward$|checkout |aborting|returning to )|^rebase finished`)
)

// CreatesCommit reports whether a reflog entry records the creation of its commit. "commit: Fix login"
// does, and "merge main: Fast-forward" does not.
func CreatesCommit(e parse.ReflogEntry) bool {
	return creatingCommand().MatchString(e.Message) && (strings.HasPrefix(e.Message, "commit") || !fastForward().MatchString(e.Message))
}

// readReflog reads the reflog of every HEAD, and of the branches that pass the test. Later calls do
// nothing.
func (a *authorship) readReflog(t *inquiry.Task, branch func(parse.Ref) bool) {
	if a.owners != nil {
		return
	}
	a.owners = map[string]*forest.Site{}
	for _, s := range a.forest.Known() {
		a.owners[s.Admin.Ref("HEAD")] = s
	}
	a.reflog = a.askReflogs(t, a.forest.Known(), branch)
	if !a.reflog.OK || len(a.reflog.Value) > 0 {
		return
	}
	// No entries can mean that reflogs are off or have expired. But git also prints nothing for a reflog
	// that it cannot read, so look at the files.
	for _, s := range a.forest.Known() {
		if s.Admin.Head() != "" && s.Admin.Has("logs") {
			if log := a.common.Read(t, a.forest.RefDir(s.Admin)+"/logs/HEAD"); log.Value.Text != "" {
				a.common.Add(refused("git lists no reflog entry, although there are some"), a.reflog.Answer, log.Answer)
				return
			}
		}
	}
}

// askReflogs returns the reflogs of the HEADs of some worktrees, and of the branches that pass the test.
func (a *authorship) askReflogs(t *inquiry.Task, sites []*forest.Site, branch func(parse.Ref) bool) inquiry.Got[[]parse.ReflogEntry] {
	var names []string
	for _, s := range sites {
		if s.Admin.Head() != "" {
			names = append(names, s.Admin.Ref("HEAD"))
		}
	}
	for _, ref := range a.refs.Value {
		if hasPrefix(ref.Name, "refs/heads/") && ref.Target == "" && branch(ref) {
			names = append(names, ref.Name)
		}
	}
	if len(names) == 0 {
		return inquiry.Got[[]parse.ReflogEntry]{OK: true}
	}
	return inquiry.Get(t, a.common, a.git.Question(probe.Reflog, names...), parse.Reflog)
}

// describe reads the subject and the committer of each commit into described.
func (a *authorship) describe(t *inquiry.Task, ids graph.Set) {
	lines := slices.DeleteFunc(ids.Sorted(), func(id string) bool { return a.described[id].ID != "" })
	if len(lines) == 0 {
		return
	}
	for _, d := range inquiry.Get(t, a.common, a.git.Question(probe.Describe, lines...), parse.Counted(len(lines), parse.Descriptions)).Value {
		a.described[d.ID] = d
	}
}

// madeHere returns those of the commits that were made in this clone. That is true of a commit if:
//
//   - a reflog entry records its creation;
//   - it is a stash entry;
//   - a ref under refs/jj/keep reaches it; or
//   - its committer is user.email, and it is newer than the clone.
func (a *authorship) madeHere(t *inquiry.Task, commits graph.Set, tips []*Tip, local *graph.Graph) graph.Set {
	made := graph.Set{}
	for _, e := range a.reflog.Value {
		if commits[e.ID] && CreatesCommit(e) {
			made[e.ID] = true
		}
	}
	underJJ := graph.Set{}
	for _, tip := range tips {
		if tip.Kind == report.StashHolding && commits[tip.ID] {
			made[tip.ID] = true
		}
		// jj writes no reflog, and does not use git's user.email.
		if strings.HasPrefix(tip.Ref, "refs/jj/keep/") {
			local.Visit(tip.ID, underJJ, nil)
		}
	}
	cloned, recent := a.cloneTime(), graph.Set{}
	for id := range commits {
		if underJJ[id] {
			made[id] = true
		}
		if !made[id] && a.email() != "" && local.Commit(id).Time > cloned {
			recent[id] = true
		}
	}
	maps.Copy(made, a.committedByUser(t, recent))
	return made
}

func (a *authorship) email() string { return a.forest.Config.Value.Get("user", "", "email") }

func (a *authorship) committedByUser(t *inquiry.Task, commits graph.Set) graph.Set {
	a.describe(t, commits)
	found := graph.Set{}
	for id := range commits {
		if strings.EqualFold(a.described[id].Committer, a.email()) {
			found[id] = true
		}
	}
	return found
}

// cloneTime returns the time at which the clone was made, in Unix seconds. Nothing older was made here.
func (a *authorship) cloneTime() int64 {
	if len(a.reflog.Value) == 0 {
		return -1 // with no reflog, nothing shows that a commit is older than the clone
	}
	oldest := int64(math.MaxInt64)
	for _, e := range a.reflog.Value {
		oldest = min(oldest, e.Time)
	}
	// Reflog entries expire, but the files that git init wrote, such as .git/description, keep their dates.
	for _, entry := range a.forest.Root.Admin.Listing.Value {
		oldest = min(oldest, entry.Time)
	}
	return oldest
}

// sinceQuestion asks for every commit that was made at or after a time.
func sinceQuestion(git inquiry.Git, seconds int64) probe.Question {
	q := git.Question(probe.Since)
	q.Args = probe.ListOf(strconv.FormatInt(seconds, 10))
	return q
}
