// Package journal is the record of one entry of the trash, and the layout of its directory.
//
// A journal is written once, before anything moves, and says what the run meant
// to do. How far the run got is never written down, since a full disk or a kill
// could keep it from saying so. It follows from which parts are in the entry.
// docs/trash.md has the format.
package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Version is that of the format. A build reads its own and every earlier one.
const Version = 1

// Where the trash is.
const (
	// Dir has a directory for each entry. It starts at the shared git directory.
	Dir = "converge-gate/trash"
	// Refs has the pins of each entry, under its id.
	Refs = "refs/converge-gate/trash/"
	// Log starts the names of the pins that hold no work: reflogs and the like.
	Log = "log/"
)

// The names in an entry's directory. Beside them, each worktree has a directory named by its index.
const (
	File = "journal.json"
	// Done exists once a run has ended, and until an undo starts.
	Done = "done"
)

// The names in a worktree's directory.
const (
	// Git is its registration, and Files what is left of its working tree.
	Git   = "git"
	Files = "tree"
)

// IDLayout spells an entry's id as a time, in UTC, so that ids sort as their runs do.
const IDLayout = "20060102-150405"

var idPattern = regexp.MustCompile(`^\d{8}-\d{6}$`)

// IsID reports whether a name in the trash is an entry's.
func IsID(name string) bool { return idPattern.MatchString(name) }

// A Journal says what one run put in the trash.
type Journal struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	// Transcript is the path of the reading that the run acted on.
	Transcript Text `json:"transcript,omitempty"`
	// Worktrees come with the innermost first.
	Worktrees []Worktree `json:"worktrees,omitempty"`
	Branches  []Branch   `json:"branches,omitempty"`
	// Pruned are the tracking refs that a fetch was about to prune.
	Pruned []Ref `json:"pruned,omitempty"`
}

// A Worktree is a registration, with its directory if it had one.
type Worktree struct {
	// Path is relative to the clone if it lies inside, and else absolute.
	Path Text `json:"path"`
	// Registration is its name under worktrees/.
	Registration Text `json:"registration"`
	// Head is empty if it was unborn, and Branch, a full name, if it was detached.
	Head   string `json:"head,omitempty"`
	Branch Text   `json:"branch,omitempty"`
	// Trees are its own working tree, then those of its submodules and nested clones.
	// There is none if its directory was gone.
	Trees []Tree `json:"trees,omitempty"`
	// Repositories are the git directories inside it, from its directory in the entry.
	Repositories []Text `json:"repositories,omitempty"`
	// Output are the directories that were kept although a config file calls them disposable.
	Output []Text `json:"output,omitempty"`
	Holds  []Hold `json:"holds,omitempty"`
}

// A Tree is one working tree.
type Tree struct {
	// Path starts at the worktree, which is ".".
	Path Text `json:"path"`
	// Repository is one of the worktree's Repositories, or empty for the clone.
	Repository Text   `json:"repository,omitempty"`
	Head       string `json:"head,omitempty"`
}

// A Hold is work that went to the trash without a proof that it is elsewhere.
type Hold struct {
	// Code is that of the reason which reported it. It is empty if only a checkpoint proved it.
	Code    string `json:"code,omitempty"`
	Message string `json:"message"`
	Waived  bool   `json:"waived,omitempty"`
}

// A Ref is a full name and what it pointed to.
type Ref struct {
	Name Text   `json:"name"`
	ID   string `json:"id"`
}

// A Branch is one that was deleted.
type Branch struct {
	Ref
	Holds []Hold `json:"holds,omitempty"`
	// Config is its section of the repository's config.
	Config []Setting `json:"config,omitempty"`
	// Reflog comes with the oldest first.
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

// Text is any bytes. What is not UTF-8, or starts with a double quote, is written
// between double quotes with backslash escapes, as in Go or C.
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
		ok = ok && w.Path != "" && staysInside(w.Registration) && w.Registration != "." && !strings.Contains(string(w.Registration), "/")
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
