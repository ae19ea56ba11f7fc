package reach

import (
	"cmp"
	"maps"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/rules/internal/evidence"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/landed"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// This file recognises a branch that is behind the pull request which was made of it.
//
//	  A---B---C    login is at B, and the forge's refs/pull/7/head at C
//	 /
//	O---M---S      origin/main, where S is "Add login (#7)"
//
// A reviewer's suggestion C was committed on the forge, which then squashed the pull request and deleted
// origin/login. C changed lines of B, so S does not have the change from O to B, and this clone never saw C.
//
// A reading cannot fetch, so this takes two. The first names the pull requests that are worth fetching
// ([Result.PullsToFetch]). The second is given their commits in [Options.PullHeads], and proves that
// one reaches the branch and has landed. A subject only says where to look, and proves nothing.

const (
	// mostPulls is how many pull requests are fetched from one remote for one branch.
	mostPulls = 16
	// newestCommits is how many commits of a branch are read to learn which files it wrote.
	newestCommits = 100
	// wrongClock is how many seconds a squash may seem to be older than the commits that it has.
	wrongClock = 24 * 60 * 60
)

// pullNumber matches the "(#7)" that GitHub adds to the subject of a squash, and the "(!7)" that is usual on GitLab.
var pullNumber = lazy.Regexp(`\([#!]([0-9]+)\)`)

// deletedOnRemote returns the branches that have not landed, and whose upstream is gone.
func (j *judge) deletedOnRemote() []*Tip {
	return slices.DeleteFunc(slices.Clone(j.tips), func(tip *Tip) bool {
		isBranch := tip.Kind == report.BranchHolding && j.canLand(tip) && !tip.reflog && !tip.pin
		isOpen := tip.Code == verdict.Unpushed || tip.Code == "" && tip.Disposition == report.Published
		isGone := j.upstreams[tip.branch] != "" && !j.refs.has(j.upstreams[tip.branch])
		return !isBranch || !isOpen || !isGone || tip.LandedOn != "" || !j.notOnTargets.Has(tip.ID)
	})
}

// PullsToFetch returns, by the name of each remote, the numbers of the pull requests in which
// a branch whose upstream is gone may have landed. If git fails, there are fewer or none.
func (r *Result) PullsToFetch(t *inquiry.Task) map[string][]string {
	j := r.judge
	if j == nil || len(j.options.PullHeads) > 0 {
		return nil
	}
	tips, l := j.deletedOnRemote(), j.forest.Root.Ledger()
	files, times, allFiles := j.filesWrittenBy(t, l, tips), map[string]int64{}, graph.Set{}
	for _, tip := range tips {
		times[tip.ID] = j.notOnTargets.Commit(tip.ID).Time
		maps.Copy(allFiles, files[tip])
	}
	if len(allFiles) == 0 {
		return nil
	}
	base, wanted := graph.CommonBase(t, l, j.git, times), map[string][]string{}
	for _, m := range j.remotes {
		targets := graph.Set{}
		for _, target := range j.evidence.Targets {
			if j.remotes.RemoteOf(target.Ref) == m {
				targets[target.ID] = true
			}
		}
		if len(targets) == 0 {
			continue
		}
		q := j.git.Question(probe.Changes, graph.RangeLines(targets, base)...)
		q.Args = probe.ListOf(allFiles.Sorted()...)
		writes, commits := inquiry.Get(t, l, q, parse.Changes).Value, graph.Set{}
		for _, tip := range tips {
			maps.Copy(commits, likeliestSquashes(writes, files[tip], times[tip.ID]))
		}
		if numbers := j.pullsNamedBy(t, l, commits); len(numbers) > 0 {
			wanted[m.Name] = numbers
		}
	}
	return wanted
}

// filesWrittenBy returns the paths that the newest commits of each branch wrote.
func (j *judge) filesWrittenBy(t *inquiry.Task, l *inquiry.Ledger, tips []*Tip) map[*Tip]graph.Set {
	files, tipsOf := map[*Tip]graph.Set{}, map[string][]*Tip{}
	for _, tip := range tips {
		files[tip] = graph.Set{}
		for _, id := range j.notOnTargets.First(tip.ID, newestCommits) {
			tipsOf[id] = append(tipsOf[id], tip)
		}
	}
	for _, diff := range graph.AskWrites(t, l, j.git, slices.Sorted(maps.Keys(tipsOf))).Value {
		for _, tip := range tipsOf[diff.Commit] {
			for _, w := range diff.Writes {
				files[tip][w.Path] = true
			}
		}
	}
	return files
}

// likeliestSquashes returns the commits that wrote the most of a branch's files after its last commit.
// Among equals it prefers the older.
func likeliestSquashes(writes []parse.CommitWrite, files graph.Set, tipTime int64) graph.Set {
	written, times := map[string]int{}, map[string]int64{}
	for _, w := range writes {
		if files[w.Path] && w.Time >= tipTime-wrongClock {
			written[w.Commit]++
			times[w.Commit] = w.Time
		}
	}
	ranked := slices.SortedFunc(maps.Keys(written), func(x, y string) int {
		return cmp.Or(cmp.Compare(written[y], written[x]), cmp.Compare(times[x], times[y]), cmp.Compare(x, y))
	})
	return graph.SetOf(ranked[:min(mostPulls, len(ranked))])
}

// pullsNamedBy returns the numbers of the pull requests that the subjects of the commits name.
// Of several in one subject, as in "Fix the crash (#5) (#7)", the forge added the last.
func (j *judge) pullsNamedBy(t *inquiry.Task, l *inquiry.Ledger, commits graph.Set) []string {
	if len(commits) == 0 {
		return nil
	}
	numbers, q := graph.Set{}, j.git.Question(probe.Describe, commits.Sorted()...)
	for _, d := range inquiry.Get(t, l, q, parse.Counted(len(commits), parse.Descriptions)).Value {
		if named := pullNumber().FindAllStringSubmatch(d.Subject, -1); named != nil {
			numbers[named[len(named)-1][1]] = true
		}
	}
	return numbers.Sorted()
}

// judgeByPulls marks a branch whose upstream is gone as landed, if one of [Options.PullHeads] reaches it and has
// landed. The clone keeps no record that the forge has those commits, so they count as the drafts of a squash.
func (j *judge) judgeByPulls(t *inquiry.Task) {
	if len(j.options.PullHeads) == 0 || j.forest.Super != nil {
		return
	}
	tips, l, targets := j.deletedOnRemote(), j.forest.Root.Ledger(), graph.Set{}
	var targetIDs []string
	for _, target := range j.evidence.Targets {
		targets[target.ID] = true
		targetIDs = append(targetIDs, target.ID)
	}
	commits := graph.Ask(t, l, j.git, "", graph.SetOf(j.options.PullHeads), targets)
	var pulls []*landed.Work
	behind := map[*landed.Work][]*Tip{}
	for _, head := range j.options.PullHeads {
		pull, reached := &landed.Work{Tip: head, Range: commits, Targets: targetIDs}, commits.Reach(head)
		behind[pull] = slices.DeleteFunc(slices.Clone(tips), func(tip *Tip) bool { return !reached[tip.ID] })
		if len(behind[pull]) > 0 {
			pulls = append(pulls, pull)
		}
	}
	j.search(l).Find(t, pulls)
	if !l.Settled() {
		j.note("the pull requests that were fetched could not be compared: " + l.Reasons[0].Message)
	}
	for _, pull := range pulls {
		if pull.Landing == nil {
			continue
		}
		target := j.evidence.Targets[slices.Index(targetIDs, pull.Landing.Target)]
		for _, tip := range behind[pull] {
			j.landWithPull(tip, pull.Landing.Commit, target, l)
		}
	}
}

// landWithPull records that a pull request which reaches the branch has landed in a commit of the target.
func (j *judge) landWithPull(tip *Tip, commit string, target evidence.Target, l *inquiry.Ledger) {
	tip.LandedOn = target.Name
	tip.from = append(tip.from, l.Answers...)
	j.dependOn(tip, commit)
	if tip.Code == verdict.Unpushed {
		tip.Code = verdict.Squashed
		tip.restsOn = "its pull request, which has later commits, was merged in " + words.Short(commit) + " on " + target.RestsOn
	}
}
