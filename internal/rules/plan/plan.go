// Package plan is what the rules decided that clean may do, and what the trash holds, as plain data.
//
// The fields that JSON shows are printable. The others are raw, for the code that acts.
package plan

import (
	"reflect"
	"slices"
	"time"

	"github.com/converge-gate/converge-gate/internal/format/journal"
)

// DefaultIdle is how long a worktree or a branch must have been left alone, unless the caller says otherwise.
const DefaultIdle = 24 * time.Hour

// Retention is how long an entry of the trash stays at least.
const Retention = 14 * 24 * time.Hour

// A Plan is what clean would do in one repository.
type Plan struct {
	// Frees counts the bytes that go for good, and ToTrash those that move to the trash.
	Frees   int64 `json:"frees"`
	ToTrash int64 `json:"toTrash"`
	// LastFetch is the time as of which the remotes are known.
	LastFetch *time.Time `json:"lastFetch,omitempty"`
	// Worktrees come with the innermost first.
	Worktrees []Worktree `json:"worktrees"`
	Branches  []Branch   `json:"branches"`
	Artifacts []Artifact `json:"artifacts"`
	// Expired are the entries of the trash that go.
	Expired []Entry `json:"expired"`
	Stays   []Stay  `json:"stays"`
	// Doubts say why nothing at all can go.
	Doubts []string `json:"doubts,omitempty"`
}

// New returns a plan in which nothing goes.
func New(doubts ...string) *Plan {
	return &Plan{Worktrees: []Worktree{}, Branches: []Branch{}, Artifacts: []Artifact{}, Expired: []Entry{}, Stays: []Stay{}, Doubts: doubts}
}

// Empty reports whether nothing goes.
func (p *Plan) Empty() bool {
	return len(p.Worktrees)+len(p.Branches)+len(p.Artifacts)+len(p.Expired) == 0
}

// A Worktree is a finished one, or a registration whose directory is gone.
type Worktree struct {
	Site    string `json:"site"`
	Branch  string `json:"branch,omitempty"`
	Why     string `json:"why"`
	Frees   int64  `json:"frees"`
	ToTrash int64  `json:"toTrash"`
	// Disposable are the directories that go for good, with any edit inside them.
	Disposable []string `json:"disposable,omitempty"`
	// Trash says what moves there, besides its git directory.
	Trash []string `json:"trash,omitempty"`

	Removal `json:"-"`
}

// A Removal is all that acting needs of a worktree.
type Removal struct {
	// Dir is where it is or was, and Admin its registration. Both are real paths.
	Dir, Admin string
	Record     journal.Worktree
	// Tips are the commits that count as its work: its HEAD, own refs and autostashes.
	Tips []string
	// Nested are the worktrees inside it, from its top. They go first.
	Nested []string
	// Proved has, for each of the record's trees, the tracked files that git finds equal to its HEAD's.
	Proved [][]Tracked
	Disposal
}

// A Tracked is the path of a file from the top of its tree, and the id of its blob.
type Tracked struct{ Path, ID string }

// A Disposal names what is disposable under a directory. Whatever a plan does not name is kept.
type Disposal struct {
	// Output are directories, and Litter single files.
	Output, Litter []string
	// Keep are the paths under an output that stay all the same.
	Keep []string
}

// A Branch is a finished one.
type Branch struct {
	Name string `json:"name"`
	Why  string `json:"why"`
	// Trash says what only the trash will hold.
	Trash []string `json:"trash,omitempty"`

	Record journal.Branch `json:"-"`
}

// An Artifact is a disposable directory of a worktree that stays.
type Artifact struct {
	Site string `json:"site"`
	// Path starts at the site.
	Path  string `json:"path"`
	Frees int64  `json:"frees"`
	// Remake is the shell command that makes it again, if one is known.
	Remake string `json:"remake,omitempty"`

	// Dir is a real path, and Keep the paths under it that stay.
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

// A Stay is something that is not removed.
type Stay struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
	Why  string `json:"why"`
}

// An Entry is what one run put in the trash.
type Entry struct {
	ID    string    `json:"id"`
	Time  time.Time `json:"time"`
	Bytes int64     `json:"bytes"`
	// Worktrees and Branches are what undo would bring back.
	Worktrees []string `json:"worktrees,omitempty"`
	Branches  []string `json:"branches,omitempty"`
	// Holds says what was not shown to exist anywhere else.
	Holds []string `json:"holds,omitempty"`
	// Guard says why it is emptied only when it is named. It is empty for most.
	Guard string `json:"guard,omitempty"`
}

// HasWorktree reports whether the plan removes a worktree in just this way.
func (p *Plan) HasWorktree(w Worktree) bool {
	return slices.ContainsFunc(p.Worktrees, func(own Worktree) bool {
		return own.Admin == w.Admin && reflect.DeepEqual(own.Removal, w.Removal) && slices.Equal(own.Trash, w.Trash)
	})
}

// HasBranch reports whether the plan deletes a branch at just this commit.
func (p *Plan) HasBranch(b Branch) bool {
	return slices.ContainsFunc(p.Branches, func(own Branch) bool {
		return own.Record.Ref == b.Record.Ref && slices.Equal(own.Record.Holds, b.Record.Holds)
	})
}

// HasArtifact reports whether the plan deletes a directory with just these exceptions.
func (p *Plan) HasArtifact(a Artifact) bool {
	return slices.ContainsFunc(p.Artifacts, func(own Artifact) bool { return own.Dir == a.Dir && slices.Equal(own.Keep, a.Keep) })
}

// HasExpired reports whether the plan removes an entry.
func (p *Plan) HasExpired(e Entry) bool {
	return slices.ContainsFunc(p.Expired, func(own Entry) bool { return own.ID == e.ID })
}

// WhyNot says why something stays, if the plan has a word on it.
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
