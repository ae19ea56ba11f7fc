package trash

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/format/journal"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/rules/plan"
	"github.com/converge-gate/converge-gate/internal/words"
)

// Find returns the trash of the repository that the options, or else the first of the sites, lead to.
func Find(ctx context.Context, m Machine, o reading.Options, sites ...string) (*Bin, error) {
	c, err := reading.Locate(ctx, o, sites...)
	return &Bin{Machine: m, Clone: c.Path, CommonDir: c.CommonDir}, err
}

// An Undo is the plan to bring one entry back, with its results once it was carried out.
type Undo struct {
	Schema     string `json:"schema"`
	Repository string `json:"repository"`
	// Entry is empty if the trash is.
	Entry     string    `json:"entry,omitempty"`
	Time      time.Time `json:"time,omitzero"`
	Worktrees []string  `json:"worktrees"`
	Branches  []string  `json:"branches"`
	Results   []Result  `json:"results"`

	bin *Bin
}

// PlanUndo plans to bring back an entry, or with no id the last. It changes nothing.
func (b *Bin) PlanUndo(ctx context.Context, id string) (*Undo, error) {
	u := &Undo{Schema: "converge-gate.undo/1", Repository: words.Name(b.Clone), Worktrees: []string{}, Branches: []string{}, Results: []Result{}, bin: b}
	ids, err := b.IDs()
	switch {
	case err != nil:
		return nil, err
	case id == "" && len(ids) == 0:
		return u, nil
	case id == "":
		id = ids[len(ids)-1]
	case !slices.Contains(ids, id):
		return nil, noSuchEntry(id)
	}
	e, err := b.Open(id)
	if err != nil {
		return nil, err
	}
	u.Entry, u.Time = id, e.Time
	for i, w := range slices.Backward(e.Worktrees) {
		if e.HasWorktree(i) {
			u.Worktrees = append(u.Worktrees, words.Name(string(w.Path)))
		}
	}
	branches, err := e.branchesToRestore(ctx)
	for _, branch := range branches {
		u.Branches = append(u.Branches, shortName(string(branch.Name)))
	}
	return u, err
}

func noSuchEntry(id string) error {
	return fmt.Errorf("the trash has no entry %s: converge-gate trash list shows those that it has", words.Name(id))
}

func shortName(ref string) string { return words.Name(strings.TrimPrefix(ref, branchPrefix)) }

// branchesToRestore brings a pruned ref back as a local branch. As a tracking
// ref it would say that the remote has commits which it no longer has.
func (e *Entry) branchesToRestore(ctx context.Context) ([]journal.Branch, error) {
	branches := slices.Clone(e.Branches)
	pruned, err := e.Unreached(ctx, e.Pruned)
	for _, ref := range pruned {
		ref.Name = journal.Text(branchPrefix + "pruned/" + strings.TrimPrefix(string(ref.Name), "refs/remotes/"))
		branches = append(branches, journal.Branch{Ref: ref})
	}
	return branches, err
}

// Do goes on past a failure, and reports whether all was done. The entry stays until it is.
func (u *Undo) Do(ctx context.Context) bool {
	if u.Entry == "" {
		return true
	}
	if err := u.bringBack(ctx); err != nil {
		u.Results = append(u.Results, ResultOf(plan.EntryKind, u.Entry, err))
	}
	return AllDone(u.Results)
}

func (u *Undo) bringBack(ctx context.Context) error {
	unlock, err := u.bin.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	e, err := u.bin.Open(u.Entry)
	if err != nil {
		return err
	}
	branches, err := e.branchesToRestore(ctx)
	if err != nil {
		return err
	}
	if err := e.remove(e.dir() + "/" + journal.Done); err != nil {
		return err
	}
	missing := map[journal.Text]bool{}
	for _, b := range branches {
		name, err := e.restoreBranch(ctx, b)
		missing[b.Name] = err != nil
		result := ResultOf(plan.BranchKind, shortName(string(b.Name)), err)
		if err == nil && name != string(b.Name) {
			result.Message = "its name is taken, so it is now " + shortName(name)
		}
		u.Results = append(u.Results, result)
	}
	u.restoreWorktrees(ctx, e, missing)
	if !AllDone(u.Results) {
		return nil
	}
	return u.bin.Discard(ctx, e.ID)
}

// restoreWorktrees starts with the outermost.
func (u *Undo) restoreWorktrees(ctx context.Context, e *Entry, missing map[journal.Text]bool) {
	var failed []string
	for i, w := range slices.Backward(e.Worktrees) {
		if !exists(e.part(i, ".")) {
			continue
		}
		var notes []string
		var err error
		switch {
		case missing[w.Branch]:
			err = fmt.Errorf("its branch %s is not back", shortName(string(w.Branch)))
		case slices.ContainsFunc(failed, func(dir string) bool { return paths.Within(dir, e.home(i)) }):
			err = errors.New("the worktree around it is not back")
		default:
			notes, err = e.Restore(ctx, i)
		}
		result := ResultOf(plan.WorktreeKind, words.Name(string(w.Path)), err)
		if err != nil {
			failed = append(failed, e.home(i))
		} else {
			result.Message = strings.Join(notes, "; ")
		}
		u.Results = append(u.Results, result)
	}
}
