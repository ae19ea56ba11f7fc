// Package claim answers the fourth question: is somebody else using a site?
//
// A site can have no work in it and still be unsafe to remove, because somebody is about to make
// some there. A claim is any sign of that:
//
//  1. A lock file that the caller named is held. That claims every site.
//  2. Another process, such as a shell, has its working directory in the site. The clone's own
//     site is exempt.
//  3. Something in the site changed more recently than --min-idle allows.
//  4. The site's git directory has an index.lock, a lock from "git worktree lock", or a paused
//     operation such as a rebase.
package claim

import (
	"time"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/witness"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/verdict"
)

// Options are the caller's choices.
type Options struct {
	// LockFiles are files on which another program holds an advisory lock while it works.
	LockFiles []string
	// MinIdle is how long a site must have been left unchanged. Zero turns that test off.
	MinIdle time.Duration
	// CountParents also counts the processes that started the gate. The shell that asks "removable ." means
	// to leave the worktree. One that runs (cd ../main && converge-gate clean) goes on working in it.
	CountParents bool
}

// A Result says who claims one site.
type Result struct {
	*inquiry.Ledger
	// Unclaimed is the witness. It is made only if there is no reason and git knows the site.
	Unclaimed witness.Unclaimed
	// LockerIsAlive is set if the site is locked, and the lock's reason names a process that is running.
	LockerIsAlive bool
}

// Ask looks for claims on each of the sites. That includes the sites that git does not know, since
// a process can work in a plain directory too.
func Ask(t *inquiry.Task, f *forest.Forest, sites []*forest.Site, options Options) map[*forest.Site]*Result {
	results := map[*forest.Site]*Result{}
	locks := f.Root.Ledger()
	var users users
	t.Together(func(t *inquiry.Task) { tryLocks(t, locks, options.LockFiles) }, func(t *inquiry.Task) {
		users = findUsers(t, f, sites, options.CountParents)
	})
	inquiry.Each(t, sites, func(t *inquiry.Task, s *forest.Site) {
		r := &Result{Ledger: s.Ledger()}
		results[s] = r
		r.Adopt(locks)
		message := "not locked, busy or paused" + users.report(r.Ledger, s)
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

// tryLocks adds a reason for each lock file that is held.
func tryLocks(t *inquiry.Task, l *inquiry.Ledger, files []string) {
	for _, file := range files {
		if got := inquiry.Get(t, l, l.About(probe.Lock, file), parse.One); got.OK && got.Value.Text != "free" {
			l.Add(verdict.Reason{
				Code: verdict.Busy, Summary: "busy: the lock file is held",
				Message: "the lock file " + words.Name(file) + " is held", Hint: "run again when the process that locked it has finished",
			}, got.Answer)
		}
	}
}

// pidInReason finds a process id in the reason that was given to "git worktree lock", as in "agent
// (pid 4242)".
var pidInReason = lazy.Regexp(`(?i)\b(?:pid|process(?: id)?)\b[ :=#"]{0,4}(\d{1,9})\b`)

// checkLocks adds a reason for an index.lock, and one for a lock from "git worktree lock".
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
	// The message says whether the process is running, but the lock counts either way: the id may
	// be that of a process on another machine or in a container.
	if pid := pidInReason().FindStringSubmatch(file.Value.Text); pid != nil {
		if alive := inquiry.Get(t, r.Ledger, r.About(probe.Alive, "", pid[1]), parse.One); alive.OK {
			state := "is not running on this machine"
			r.LockerIsAlive = alive.Value.Text == "true"
			if r.LockerIsAlive {
				state = "is alive"
			}
			message += " (process " + pid[1] + " " + state + ")"
			from = append(from, alive.Answer)
		}
	}
	r.Add(verdict.Reason{
		Code: verdict.Locked, Summary: summary, Message: message,
		Hint: "if whoever locked it is done, " + words.Command("git", "worktree", "unlock", a.Recorded) + " unlocks it; or pass --allow locked",
	}, from...)
}

// pauses are the files and refs that a paused operation leaves in the git directory. The first that
// exists names the operation.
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
