// Package claim answers the fourth question: does someone else claim a site?
//
// A claim holds no work, but whoever makes it may be about to. In turn it looks for:
//
//  1. a lock file that the caller named, which claims every site;
//  2. other processes whose working directory is in a linked site;
//  3. a change within --min-idle;
//  4. git's own marks: index.lock, a worktree lock, a paused operation.
package claim

import (
	"regexp"
	"time"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/witness"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/verdict"
)

// Options are the caller's choices.
type Options struct {
	LockFiles []string
	MinIdle   time.Duration
}

// A Result says who claims one site.
type Result struct {
	*inquiry.Ledger
	// Unclaimed is minted when there is no reason.
	Unclaimed witness.Unclaimed
}

// Ask answers for each of the sites. Those that git does not know can still be
// in use, or under the caller's lock.
func Ask(t *inquiry.Task, f *forest.Forest, sites []*forest.Site, options Options) map[*forest.Site]*Result {
	results := map[*forest.Site]*Result{}
	locks := f.Root.Ledger()
	var users users
	t.Together(func(t *inquiry.Task) { tryLocks(t, locks, options.LockFiles) }, func(t *inquiry.Task) {
		users = findUsers(t, f, sites)
	})
	inquiry.Each(t, sites, func(t *inquiry.Task, s *forest.Site) {
		r := &Result{Ledger: s.Ledger()}
		results[s] = r
		r.Adopt(locks)
		message := "unclaimed" + users.report(r.Ledger, s)
		if options.MinIdle > 0 && s.Exists {
			r.checkIdle(t, f, s, options.MinIdle)
		}
		if !s.Askable() {
			return
		}
		r.checkLocks(t, s.Admin)
		r.checkPaused(s.Admin)
		if r.Settled() {
			r.Unclaimed = witness.NewUnclaimed(witness.Claim{Site: r.Site, Message: message}, append(r.Answers, s.Admin.Listing.Answer)...)
		}
	})
	return results
}

func tryLocks(t *inquiry.Task, l *inquiry.Ledger, files []string) {
	for _, file := range files {
		if got := inquiry.Get(t, l, l.About(probe.Lock, file), parse.One); got.OK && got.Value.Text != "free" {
			l.Add(verdict.Reason{
				Code: verdict.Busy, Summary: "busy: the lock file is held",
				Message: "the lock file " + words.Name(file) + " is held", Hint: "run again when its holder has finished",
			}, got.Answer)
		}
	}
}

var pidInReason = regexp.MustCompile(`(?i)\b(?:pid|process(?: id)?)\b[ :=#"]{0,4}(\d{1,9})\b`)

func (r *Result) checkLocks(t *inquiry.Task, a *forest.Admin) {
	if a.Has("index.lock") {
		r.Add(verdict.Reason{
			Code: verdict.Busy, Summary: "busy: index.lock exists",
			Message: "an index.lock exists, so a git command is running here or died",
			Hint:    "run again; if no git is running, the stale lock is " + words.Name(a.Dir+"/index.lock"),
		}, a.Listing.Answer)
	}
	if !a.Has("locked") {
		return
	}
	file := r.Read(t, a.Dir+"/locked")
	from, summary := []probe.Answer{a.Listing.Answer, file.Answer}, "locked"
	if why := words.Line(file.Value.Text); why != "" {
		summary += ": " + why
	}
	message := summary
	// A dead holder does not lift the lock: its id may belong to another machine or container.
	if pid := pidInReason.FindStringSubmatch(file.Value.Text); pid != nil {
		if alive := inquiry.Get(t, r.Ledger, r.About(probe.Alive, "", pid[1]), parse.One); alive.OK {
			state := "is not running on this machine"
			if alive.Value.Text == "true" {
				state = "is alive"
			}
			message += " (process " + pid[1] + " " + state + ")"
			from = append(from, alive.Answer)
		}
	}
	r.Add(verdict.Reason{
		Code: verdict.Locked, Summary: summary, Message: message,
		Hint: "if its holder is done, " + words.Command("git", "worktree", "unlock", a.Recorded) + " lifts the lock; or pass --allow locked",
	}, from...)
}

// pauses are the marks that a paused operation leaves in the git directory.
var pauses = []struct{ mark, operation string }{
	{"rebase-merge", "rebase"},
	{"rebase-apply", "rebase or am"},
	{"MERGE_HEAD", "merge"},
	{"CHERRY_PICK_HEAD", "cherry-pick"},
	{"REVERT_HEAD", "revert"},
	{"sequencer", "cherry-pick or revert"},
	{"BISECT_START", "bisect"},
	{"BISECT_LOG", "bisect"},
}

func (r *Result) checkPaused(a *forest.Admin) {
	for _, pause := range pauses {
		if a.Has(pause.mark) || a.Special[pause.mark].ID != "" {
			r.Add(verdict.Reason{
				Code: verdict.InProgress, Summary: "a " + pause.operation + " is paused",
				Message: "a " + pause.operation + " is paused", Hint: "git status there says how to finish it",
			}, a.Listing.Answer)
			return
		}
	}
}
