// Package plan is plain data: what the rules allow clean to do, and what is in the trash.
//
// The fields that appear in JSON are safe to print. The others have raw names, for the code that carries out the plan.
package plan

import (
	"reflect"
	"slices"
	"time"

	"github.com/converge-gate/converge-gate/internal/format/journal"
)

// DefaultIdle is how long a worktree or a branch must have been left alone, unless the caller says otherwise.
const DefaultIdle = 24 * time.Hour

// Retention is the least time that an entry stays in the trash.
const Retention = 14 * 24 * time.Hour

// A Plan is what clean would do in one repository.
type Plan struct {
	// Frees counts the bytes that are deleted for good, and ToTrash those that move to the trash.
	Frees   int64 `json:"frees"`
	ToTrash int64 `json:"toTrash"`
	// LastFetch is when the remotes were last fetched. The plan knows nothing newer about them.
	LastFetch *time.Time `json:"lastFetch,omitempty"`
	// Worktrees are in the order of removal: a nested worktree comes before the one around it.
	Worktrees []Worktree `json:"worktrees"`
	Branches  []Branch   `json:"branches"`
	Artifacts []Artifact `json:"artifacts"`
	// Expired are the old entries of the trash that are deleted.
	Expired []Entry `json:"expired"`
	Stays   []Stay  `json:"stays"`
	// Doubts say why nothing at all can be removed.
	Doubts []string `json:"doubts,omitempty"`
}

// New returns a plan that removes nothing.
func New(doubts ...string) *Plan {
	return &Plan{Worktrees: []Worktree{}, Branches: []Branch{}, Artifacts: []Artifact{}, Expired: []Entry{}, Stays: []Stay{}, Doubts: doubts}
}

// Empty reports whether the plan removes nothing.
func (p *Plan) Empty() bool {
	return len(p.Worktrees)+len(p.Branches)+len(p.Artifacts)+len(p.Expired) == 0
}

// A Worktree is a finished worktree to remove, or a registration whose directory is gone.
type Worktree struct {
	Site    string `json:"site"`
	Branch  string `json:"branch,omitempty"`
	Why     string `json:"why"`
	Frees   int64  `json:"frees"`
	ToTrash int64  `json:"toTrash"`
	// Disposable are the directories that are deleted for good, along with any edit inside them.
	Disposable []string `json:"disposable,omitempty"`
	// Trash says what moves to the trash, besides the worktree's git directory.
	Trash []string `json:"trash,omitempty"`

	Removal `json:"-"`
}

// A Removal is all that is needed to remove a worktree.
type Removal struct {
	// Dir is where the worktree is or was, and Admin is its registration under .git/worktrees. Both are real paths.
	Dir, Admin string
	Record     journal.Worktree
	// Tips are the commits that count as the worktree's work: its HEAD, its own refs and its autostashes.
	Tips []string
	// Nested are the worktrees inside this one, relative to Dir. They are removed first.
	Nested []string
	// Proved has a list for each of Record.Trees: the tracked files that are equal to those in the tree's HEAD.
	Proved [][]Tracked
	Disposal
}

// A Tracked is a tracked file: its path from the top of its working tree, and the id of its blob.
type Tracked struct{ Path, ID string }

// A Disposal names what may be deleted under a directory. Whatever a plan does not name is kept.
type Disposal struct {
	// Output are directories, such as node_modules. Litter are single files, such as .DS_Store.
	Output, Litter []string
	// Keep are the paths under an Output directory that must not be deleted, such as dist/signing.key.
	Keep []string
}

// A Branch is a finished branch to delete.
type Branch struct {
	Name string `json:"name"`
	Why  string `json:"why"`
	// Trash describes the commits that only the trash will have afterwards.
	Trash []string `json:"trash,omitempty"`

	Record journal.Branch `json:"-"`
}

// An Artifact is a disposable directory of a worktree that stays.
type Artifact struct {
	Site string `json:"site"`
	// Path is relative to the top of the worktree.
	Path  string `json:"path"`
	Frees int64  `json:"frees"`
	// Remake is the shell command that makes the directory again, if one is known.
	Remake string `json:"remake,omitempty"`

	// Dir is the directory's real path, and Keep are the paths under it that must not be deleted.
	Dir  string   `json:"-"`
	Keep []string `json:"-"`
}

// A Kind says what a part of a plan is about.
type Kind string

// The kinds.
const (
	WorktreeKind Kind = "worktree"
	BranchKind   Kind = "branch"
	ArtifactKind Kind = "artifact"
	EntryKind    Kind = "entry"
)

// A Stay is something that the plan does not remove, with the reason.
type Stay struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
	Why  string `json:"why"`
}

// An Entry is what one run of clean put in the trash.
type Entry struct {
	ID    string    `json:"id"`
	Time  time.Time `json:"time"`
	Bytes int64     `json:"bytes"`
	// Worktrees and Branches are what undo would bring back.
	Worktrees []string `json:"worktrees,omitempty"`
	Branches  []string `json:"branches,omitempty"`
	// Holds describes the work in the entry that is not known to exist anywhere else.
	Holds []string `json:"holds,omitempty"`
	// Guard says why "trash empty" deletes the entry only when it is named. It is empty for most entries.
	Guard string `json:"guard,omitempty"`
}

// HasWorktree reports whether the plan removes this worktree, and treats each of its files the same way.
// Clean uses the Has methods to check that a plan which the user approved still agrees with a fresh one.
func (p *Plan) HasWorktree(w Worktree) bool {
	return slices.ContainsFunc(p.Worktrees, func(own Worktree) bool {
		return own.Admin == w.Admin && reflect.DeepEqual(own.Removal, w.Removal) && slices.Equal(own.Trash, w.Trash)
	})
}

// HasBranch reports whether the plan deletes this branch at the same commit, with the same work going to the trash.
func (p *Plan) HasBranch(b Branch) bool {
	return slices.ContainsFunc(p.Branches, func(own Branch) bool {
		return own.Record.Ref == b.Record.Ref && slices.Equal(own.Record.Holds, b.Record.Holds)
	})
}

// HasArtifact reports whether the plan deletes this directory, and keeps the same paths under it.
func (p *Plan) HasArtifact(a Artifact) bool {
	return slices.ContainsFunc(p.Artifacts, func(own Artifact) bool { return own.Dir == a.Dir && slices.Equal(own.Keep, a.Keep) })
}

// HasExpired reports whether the plan deletes this entry of the trash.
func (p *Plan) HasExpired(e Entry) bool {
	return slices.ContainsFunc(p.Expired, func(own Entry) bool { return own.ID == e.ID })
}

// WhyNot says why the plan does not remove something. It returns "" if the plan does not mention it.
func (p *Plan) WhyNot(kind Kind, name string) string {
	if len(p.Doubts) > 0 {
		return p.Doubts[0]
	}
	for _, stay := range p.Stays {
		if stay.Kind == kind && stay.Name == name {
			return stay.Why
		}
	}
	return ""
}
