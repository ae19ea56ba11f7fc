// Package clean carries out what the rules planned for finished worktrees and branches. It decides nothing.
//
// [Prepare] makes the plan, and changes nothing. [Job.Do] then goes in these steps:
//
//  1. Take the lock, and note how each directory of the plan looks (look.go).
//  2. Read again. Only what both readings plan alike is done.
//  3. Write the journal, and pin every object that the worktrees and branches name (pins.go).
//  4. Move each worktree to the trash, and look at it again. If it still looks as it did before the
//     second reading, then that reading was of just these files, and what it proved can be deleted.
//     If not, it goes back (worktrees.go).
//  5. Delete the branches, by compare-and-swap.
//  6. Delete the disposable directories of kept worktrees, and the expired entries of the trash.
package clean

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/converge-gate/converge-gate/internal/act/trash"
	"github.com/converge-gate/converge-gate/internal/format/journal"
	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/rules"
	"github.com/converge-gate/converge-gate/internal/rules/plan"
	"github.com/converge-gate/converge-gate/internal/words"
)

// Options say what to clean, and by what means.
type Options struct {
	Reading reading.Options
	// Purpose has the choices that only clean has.
	Purpose rules.Purpose
	// Sites are those that were named, if any.
	Sites   []string
	Machine trash.Machine
	// Progress, if set, is called as each worktree is done with, by one goroutine at a time.
	Progress func(done, total int)
}

// A Job is the plan for one repository, with its results once it was carried out.
type Job struct {
	// Repository is the printable path of the clone.
	Repository string `json:"repository"`
	// Fetch is set if the remotes were fetched first.
	Fetch *Fetched   `json:"fetch,omitempty"`
	Plan  *plan.Plan `json:"plan"`
	// Transcript is the real path of the last reading's: the one that was acted on, if any was.
	Transcript string         `json:"transcript,omitempty"`
	Results    []trash.Result `json:"results"`
	// Freed counts the bytes that are gone.
	Freed int64 `json:"freed"`
	// Entry is the id of what went to the trash, if anything did.
	Entry string `json:"entry,omitempty"`

	options Options
	bin     *trash.Bin
}

// Prepare makes the plan for one repository. An error always means bad usage.
func Prepare(ctx context.Context, o Options) (*Job, error) {
	result, err := reading.Clean(ctx, o.Reading, o.Purpose, o.Sites...)
	if err != nil {
		return nil, err
	}
	found := result.Report.Repository
	return &Job{
		Repository: words.Name(found.Path), Plan: result.Plan, Transcript: result.Report.Transcript, Results: []trash.Result{},
		options: o, bin: &trash.Bin{Machine: o.Machine, Clone: found.Path, CommonDir: found.CommonDir},
	}, nil
}

// Unplanned returns the job of a repository for which no plan could be made.
func Unplanned(dir string, why error) *Job {
	return &Job{Repository: words.Name(dir), Plan: plan.New(words.Line(why.Error())), Results: []trash.Result{}}
}

// Clone returns the real path of the repository.
func (j *Job) Clone() string { return j.bin.Clone }

// Sound reports whether the plan was made in full, on all the evidence that was asked for.
func (j *Job) Sound() bool {
	return len(j.Plan.Doubts) == 0 && (j.Fetch == nil || len(j.Fetch.Failures) == 0)
}

// Do goes on past a failure, and reports whether all of the plan was done.
func (j *Job) Do(ctx context.Context) bool {
	if !j.Plan.Empty() {
		j.failRest(j.carryOut(ctx))
	}
	return trash.AllDone(j.Results)
}

// A run is one job under the lock.
type run struct {
	*Job
	// again is the plan of the second reading. looks were taken before that reading.
	again *plan.Plan
	looks looks
}

func (j *Job) carryOut(ctx context.Context) error {
	unlock, err := j.bin.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	r := &run{Job: j, looks: j.lookAtAll(ctx)}
	result, err := reading.Clean(ctx, j.options.Reading, j.options.Purpose, j.options.Sites...)
	if err != nil {
		return err
	}
	r.again, j.Transcript = result.Plan, result.Report.Transcript

	err = r.moveToTrash(ctx)
	for _, a := range j.Plan.Artifacts {
		j.note(plan.ArtifactKind, artifactName(a), a.Frees, r.deleteArtifact(ctx, a))
	}
	for _, e := range j.Plan.Expired {
		j.note(plan.EntryKind, e.ID, e.Bytes, r.expire(ctx, e))
	}
	return err
}

func artifactName(a plan.Artifact) string { return a.Site + "/" + a.Path }

func (j *Job) note(kind plan.Kind, name string, frees int64, err error) {
	j.Results = append(j.Results, trash.ResultOf(kind, name, err))
	if err == nil {
		j.Freed += frees
	}
}

// failRest gives the error to each part of the plan that has no result, or else to the entry.
func (j *Job) failRest(err error) {
	if err == nil {
		return
	}
	had := j.Results
	fail := func(kind plan.Kind, name string) {
		if !slices.ContainsFunc(had, func(r trash.Result) bool { return r.Kind == kind && r.Name == name }) {
			j.note(kind, name, 0, err)
		}
	}
	for _, w := range j.Plan.Worktrees {
		fail(plan.WorktreeKind, w.Site)
	}
	for _, b := range j.Plan.Branches {
		fail(plan.BranchKind, b.Name)
	}
	for _, a := range j.Plan.Artifacts {
		fail(plan.ArtifactKind, artifactName(a))
	}
	for _, e := range j.Plan.Expired {
		fail(plan.EntryKind, e.ID)
	}
	if len(j.Results) == len(had) {
		j.note(plan.EntryKind, j.Entry, 0, err)
	}
}

// dropped says why the second reading no longer plans something.
func (r *run) dropped(kind plan.Kind, name string) error {
	return errors.New(cmp.Or(r.again.WhyNot(kind, name), "it changed or went after the plan was made"))
}

func (r *run) moveToTrash(ctx context.Context) error {
	worktrees, branches := r.agreed()
	if len(worktrees)+len(branches) == 0 {
		return nil
	}
	named, err := r.gather(ctx, worktrees, branches)
	if err != nil {
		return err
	}
	record := journal.Journal{Transcript: journal.Text(r.Transcript)}
	for _, w := range named.worktrees {
		record.Worktrees = append(record.Worktrees, w.Record)
	}
	for _, b := range named.branches {
		record.Branches = append(record.Branches, b.Record)
	}
	entry, err := r.bin.Create(record)
	if err != nil {
		return err
	}
	r.Entry = entry.ID
	used := false
	err = entry.Pin(ctx, named.tips, named.others)
	if err == nil {
		r.removeWorktrees(ctx, entry, named.worktrees)
		used = r.deleteBranches(ctx, entry, named.branches)
	}
	for i := range named.worktrees {
		used = used || entry.HasWorktree(i)
	}
	if used {
		return entry.Finish()
	}
	// Remove an empty entry. Otherwise undo would take it, and not the clean-up before it.
	r.Entry = ""
	return cmp.Or(err, r.bin.Discard(context.WithoutCancel(ctx), entry.ID))
}

// agreed returns what both readings plan alike, and notes the rest as not done.
func (r *run) agreed() (worktrees []plan.Worktree, branches []plan.Branch) {
	for _, w := range r.Plan.Worktrees {
		switch err := r.looks.failure(w.Admin, w.Dir); {
		case !r.again.HasWorktree(w):
			r.note(plan.WorktreeKind, w.Site, 0, r.dropped(plan.WorktreeKind, w.Site))
		case err != nil:
			r.note(plan.WorktreeKind, w.Site, 0, err)
		default:
			worktrees = append(worktrees, w)
		}
	}
	for _, b := range r.Plan.Branches {
		if r.again.HasBranch(b) {
			branches = append(branches, b)
		} else {
			r.note(plan.BranchKind, b.Name, 0, r.dropped(plan.BranchKind, b.Name))
		}
	}
	return worktrees, branches
}

// deleteBranches reports whether it tried to delete any.
func (r *run) deleteBranches(ctx context.Context, entry *trash.Entry, branches []plan.Branch) (tried bool) {
	for _, b := range branches {
		// Only git branch refuses to delete a branch that is checked out, and it has no compare-and-swap. So that test is
		// made here.
		checkedOut, err := entry.CheckedOut(ctx)
		switch {
		case err != nil:
		case checkedOut[string(b.Record.Name)]:
			err = errors.New("a worktree has it checked out")
		default:
			tried = true
			err = entry.DeleteBranch(ctx, b.Record)
		}
		r.note(plan.BranchKind, b.Name, 0, err)
	}
	return tried
}

func (r *run) deleteArtifact(ctx context.Context, a plan.Artifact) error {
	if !r.again.HasArtifact(a) {
		return r.dropped(plan.ArtifactKind, artifactName(a))
	}
	goes := artifactSelection(a)
	if err := r.looks.same(ctx, a.Dir, a.Dir, goes); err != nil {
		return err
	}
	return r.bin.DeleteWithTop(ctx, a.Dir, goes)
}

func artifactSelection(a plan.Artifact) *trash.Selection {
	return trash.Select(plan.Disposal{Output: []string{"."}, Keep: a.Keep})
}

func (r *run) expire(ctx context.Context, e plan.Entry) error {
	if !r.again.HasExpired(e) {
		return r.dropped(plan.EntryKind, e.ID)
	}
	return r.bin.Discard(ctx, e.ID)
}
