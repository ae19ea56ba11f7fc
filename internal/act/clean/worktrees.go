package clean

import (
	"context"
	"fmt"
	"sync"

	"github.com/converge-gate/converge-gate/internal/act/trash"
	"github.com/converge-gate/converge-gate/internal/rules/plan"
	"github.com/converge-gate/converge-gate/internal/words"
)

// removeWorktrees removes several worktrees at once. One that has others inside it waits until all those before it
// are done.
func (r *run) removeWorktrees(ctx context.Context, entry *trash.Entry, worktrees []plan.Worktree) {
	kept, failures := make([][]string, len(worktrees)), make([]error, len(worktrees))
	var mu sync.Mutex
	done := 0
	group := r.workers()
	for i, w := range worktrees {
		if len(w.Nested) > 0 {
			_ = group.Wait() // each has its own error
		}
		group.Go(func() error {
			kept[i], failures[i] = r.removeWorktree(ctx, entry, i, w)
			mu.Lock()
			defer mu.Unlock()
			done++
			if r.options.Progress != nil {
				r.options.Progress(done, len(worktrees))
			}
			return nil
		})
	}
	_ = group.Wait()
	for i, w := range worktrees {
		r.note(plan.WorktreeKind, w.Site, w.Frees-entry.Size(i, kept[i]), failures[i])
		if len(kept[i]) > 0 {
			r.Results[len(r.Results)-1].Message = "the trash also keeps what git could not make again byte for byte: " + words.Some(kept[i])
		}
	}
}

// removeWorktree returns the tracked files that went to the trash although the plan had them deleted.
func (r *run) removeWorktree(ctx context.Context, entry *trash.Entry, i int, w plan.Worktree) (kept []string, err error) {
	// Most changes show in the registration, and then nothing need be moved from under a running git.
	if err := r.looks.same(ctx, w.Admin, w.Admin, noOutput); err != nil {
		return nil, err
	}
	var goes *trash.Selection
	err = r.take(ctx, entry, i, w)
	if err == nil {
		goes, kept, err = entry.PrepareDeletion(ctx, i, w.Removal)
	}
	if err != nil {
		// Move the worktree back even if the run was interrupted, rather than leave it half moved.
		_, stuck := entry.Restore(context.WithoutCancel(ctx), i)
		if stuck != nil {
			return nil, fmt.Errorf("%w, and it could not be put back (%w): converge-gate undo %s tries again", err, stuck, entry.ID)
		}
		return nil, err
	}
	if err := entry.DeleteSelected(ctx, i, goes); err != nil {
		return nil, fmt.Errorf("it is in the trash, but not all of its space is free: %w", err)
	}
	return kept, nil
}

// take moves a worktree into the entry, and makes sure that it is the one which was read. It deletes nothing.
func (r *run) take(ctx context.Context, entry *trash.Entry, i int, w plan.Worktree) error {
	admin, err := entry.TakeRegistration(i)
	if err != nil {
		return err
	}
	if len(w.Record.Trees) > 0 {
		dir, err := entry.TakeFiles(i)
		if err != nil {
			return err
		}
		if err := r.looks.same(ctx, w.Dir, dir, trash.Select(w.Disposal)); err != nil {
			return err
		}
	}
	return r.looks.same(ctx, w.Admin, admin, noOutput)
}
