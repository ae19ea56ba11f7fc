// Package journal defines the journal file that describes one entry of the trash, and the layout of the
// entry's directory.
//
// A journal is written before anything is moved, and says what the run intends to do. It does not
// record progress, because a full disk or a kill could prevent that update. To see how far a run got,
// look at which parts have arrived in the entry's directory. docs/formats.md describes the format.
package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/converge-gate/converge-gate/internal/lazy"
)

// Version is the version of the journal's format. A build reads its own version and every earlier one.
const Version = 2

// Where the trash is.
const (
	// Dir has a directory for each entry. It is relative to the git directory that all worktrees share.
	Dir = "converge-gate/trash"
	// Refs is the prefix of the refs that keep an entry's commits from being garbage collected. The
	// entry's id follows it.
	Refs = "refs/converge-gate/trash/"
	// Log follows the id in the refs that keep only history, such as the commits in reflogs, and no work.
	Log = "log/"
	// Discarded follows the id in the name of a directory that is still being made into an entry, or that is being deleted.
	Discarded = ".tmp"
)

// The names in an entry's directory. Each worktree also has a directory there, named for its index in
// [Journal.Worktrees]: 0, 1 and so on.
const (
	File = "journal.json"
	// Done is an empty file that is created when the run ends, and removed when an undo starts.
	Done = "done"
)

// The names in a worktree's directory.
const (
	// Git is the worktree's registration, moved here from .git/worktrees. Files is what remains of its working tree.
	Git   = "git"
	Files = "tree"
	// Expiring lists the files in Files that a tool made, and that may be deleted after 14 days. Each path ends in a NUL.
	Expiring = "expiring"
	// Proved has the recipes of the tracked files that may have been deleted.
	Proved = "proved"
	// LFS has the Git LFS objects of the files that were checked out, each named by its id.
	LFS = "lfs"
)

// IDLayout is the time layout of an entry's id. The time is in UTC, so that ids sort in the order of their runs.
const IDLayout = "20060102-150405"

var idPattern = lazy.Regexp(`^\d{8}-\d{6}$`)

// IsID reports whether a name has the form of an entry's id, such as 20260314-091500.
func IsID(name string) bool { return idPattern().MatchString(name) }

// A Journal says what one run put in the trash.
type Journal struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	// Started is when the process began. The entries that one run made in several repositories all have the same.
	Started time.Time `json:"started,omitzero"`
	// Transcript is the path of the transcript of the reading that the run acted on.
	Transcript Text `json:"transcript,omitempty"`
	// Worktrees are sorted so that a nested worktree comes before the one around it.
	Worktrees []Worktree `json:"worktrees,omitempty"`
	Branches  []Branch   `json:"branches,omitempty"`
	// Pruned are the tracking refs that a fetch was about to prune.
	Pruned []Ref `json:"pruned,omitempty"`
}

// A Worktree is a linked worktree that was removed: its registration, and its directory if that still existed.
// Two other things go to the trash in the same way, and have no registration: a directory that git did
// not know as a worktree, and an artifact. In the entry, an empty directory stands for their registration.
type Worktree struct {
	// Path is relative to the clone if it lies inside, and else absolute.
	Path Text `json:"path"`
	// Registration is its name under worktrees/.
	Registration Text `json:"registration,omitempty"`
	// Artifact is set if the worktree stayed, and only this disposable directory of it was taken, such as web/dist.
	Artifact Text `json:"artifact,omitempty"`
	// Head is empty if HEAD was unborn. Branch is a full name, such as refs/heads/login, and is empty if
	// HEAD was detached.
	Head   string `json:"head,omitempty"`
	Branch Text   `json:"branch,omitempty"`
	// Trees are the worktree's own working tree, then those of its submodules and nested clones. The list
	// is empty if the worktree's directory was already gone.
	Trees []Tree `json:"trees,omitempty"`
	// Repositories are the git directories of its submodules and nested clones, such as git/modules/lib.
	// They are relative to the worktree's directory in the entry.
	Repositories []Text `json:"repositories,omitempty"`
	// Output lists the directories that only a config file calls disposable. They were kept in the trash,
	// not destroyed.
	Output []Text `json:"output,omitempty"`
	Holds  []Hold `json:"holds,omitempty"`
}

// A Tree is one working tree.
type Tree struct {
	// Path is relative to the worktree, so it is "." for the worktree's own tree.
	Path Text `json:"path"`
	// Repository is one of the worktree's Repositories. It is empty if the tree belongs to the clone itself.
	Repository Text   `json:"repository,omitempty"`
	Head       string `json:"head,omitempty"`
}

// A Hold is work that went to the trash without a proof that it is elsewhere.
type Hold struct {
	// Code is the code of the reason that reported the work, such as "uncommitted". It is empty if there
	// was no reason, but a checkpoint was the only proof.
	Code    string `json:"code,omitempty"`
	Message string `json:"message"`
	Waived  bool   `json:"waived,omitempty"`
}

// A Ref is a ref's full name and the id that it pointed to.
type Ref struct {
	Name Text   `json:"name"`
	ID   string `json:"id"`
}

// A Branch is a branch that was deleted.
type Branch struct {
	Ref
	Holds []Hold `json:"holds,omitempty"`
	// Config is its section of the repository's config.
	Config []Setting `json:"config,omitempty"`
	// Reflog is the branch's reflog, oldest entry first.
	Reflog []Step `json:"reflog,omitempty"`
}

// A Setting is a full key and one of its values.
type Setting struct {
	Key   Text `json:"key"`
	Value Text `json:"value"`
}

// A Step is one entry of a reflog.
type Step struct {
	ID      string `json:"id"`
	Message Text   `json:"message"`
}

// Text is a string of arbitrary bytes, such as a file name, that survives JSON. If it is not UTF-8, or
// starts with a double quote, it is written between double quotes with backslash escapes, as in Go or C.
type Text string

// MarshalText implements encoding.TextMarshaler.
func (t Text) MarshalText() ([]byte, error) {
	if utf8.ValidString(string(t)) && !strings.HasPrefix(string(t), `"`) {
		return []byte(t), nil
	}
	return []byte(strconv.QuoteToASCII(string(t))), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Text) UnmarshalText(text []byte) (err error) {
	s := string(text)
	if strings.HasPrefix(s, `"`) {
		s, err = strconv.Unquote(s)
	}
	*t = Text(s)
	return err
}

// Encode returns the content of a journal's file.
func (j Journal) Encode() []byte {
	data, _ := json.MarshalIndent(j, "", "  ") // these types always encode
	return append(data, '\n')
}

// Decode reads a journal's file.
func Decode(data string) (Journal, error) {
	var j Journal
	err := json.Unmarshal([]byte(data), &j)
	switch {
	case j.Version > Version:
		return Journal{}, fmt.Errorf("its journal has version %d, which only a newer converge-gate reads", j.Version)
	case err != nil:
		return Journal{}, fmt.Errorf("its journal is damaged: %w", err)
	case !j.valid():
		return Journal{}, errors.New("its journal is damaged: it lacks a version, or has a name that leads out of its place")
	}
	return j, nil
}

func (j Journal) valid() bool {
	ok := j.Version > 0
	for _, w := range j.Worktrees {
		isName := staysInside(w.Registration) && w.Registration != "." && !strings.Contains(string(w.Registration), "/")
		ok = ok && w.Path != "" && (isName || w.Registration == "" && j.Version > 1) && (w.Artifact == "" || staysInside(w.Artifact))
		for _, tree := range w.Trees {
			ok = ok && staysInside(tree.Path) && (tree.Repository == "" || staysInside(tree.Repository))
		}
		for _, repository := range w.Repositories {
			ok = ok && staysInside(repository)
		}
	}
	for _, b := range j.Branches {
		ok = ok && strings.HasPrefix(string(b.Name), "refs/heads/")
	}
	return ok
}

func staysInside(name Text) bool {
	p := string(name)
	return p == path.Clean(p) && !path.IsAbs(p) && !strings.HasPrefix(p+"/", "../")
}
