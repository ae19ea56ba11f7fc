package checkpoint

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/report"
)

// Subject is the first line of every checkpoint. Its first words keep CI from running on it.
const Subject = "[skip ci] Unreviewed checkpoint"

// Contents says what a checkpoint has. Names are the real bytes, and not their printable forms.
type Contents struct {
	Kind report.HoldingKind
	// Ref is the full name of the saved branch or ref, such as refs/heads/login. For a working
	// tree it is the branch that was checked out, born or not, and empty if HEAD was detached.
	Ref string
	// Worktree is the name of a linked worktree, as under .git/worktrees. It is empty for the main one.
	Worktree string
	// Submodule is the repository's path in its superproject, if it is a submodule.
	Submodule string
	// Head is the saved commit, which is the first parent: a branch's tip, a stash entry, or a
	// working tree's HEAD. It is empty on a branch that has no commit yet.
	Head string
	// Staged is the id of the index's tree, even if that is also the tree of the files. Empty
	// means that nothing is staged. It is not used when there is a conflict.
	Staged string
	// Conflict has the index as three trees if any path is unmerged: with the base, with our side
	// and with their side of each such path.
	Conflict [3]string
	// StashMessage is the entry's line in git stash list, such as "On main: an idea".
	StashMessage string
	// StashIndex is the N that the entry had in stash@{N}.
	StashIndex int
}

// A field is a trailer whose value is text.
type field struct {
	key   string
	value *string
	// isID is set if the value must be an object id.
	isID bool
}

const (
	keyPrefix     = "Checkpoint-"
	stashIndexKey = "Stash-Index"
)

func (c *Contents) fields() []field {
	return []field{
		{"Kind", (*string)(&c.Kind), false},
		{"Ref", &c.Ref, false},
		{"Worktree", &c.Worktree, false},
		{"Submodule", &c.Submodule, false},
		{"Head", &c.Head, true},
		{"Staged", &c.Staged, true},
		{"Base", &c.Conflict[0], true},
		{"Ours", &c.Conflict[1], true},
		{"Theirs", &c.Conflict[2], true},
		{"Stash-Message", &c.StashMessage, false},
	}
}

// The sentences of a message, before and after the words that name the work.
const (
	madeOf     = "converge-gate save made this of "
	unreviewed = ". Nobody has reviewed or tested it."
	stagedIn   = "The staged versions in "
)

// Message returns a checkpoint's whole commit message, with its last newline.
// What names the work for a person, as "branch login" does.
func (c Contents) Message(what string) string {
	var b strings.Builder
	b.WriteString(Subject + "\n\n" + madeOf + what + unreviewed + "\n\n")
	for _, f := range c.fields() {
		if *f.value != "" {
			fmt.Fprintf(&b, "%s%s: %s\n", keyPrefix, f.key, quote(*f.value))
		}
	}
	if c.Kind == report.StashHolding {
		fmt.Fprintf(&b, "%s%s: %d\n", keyPrefix, stashIndexKey, c.StashIndex)
	}
	return b.String()
}

// StagedMessage returns the message of a commit that keeps a staged tree for a checkpoint.
func StagedMessage(what string) string { return Subject + "\n\n" + stagedIn + what + ".\n" }

// quote leaves a value as it is if it is printable ASCII that git would not trim.
func quote(value string) string {
	if quoted := strconv.QuoteToASCII(value); quoted != `"`+strings.TrimSpace(value)+`"` {
		return quoted
	}
	return value
}

// ParseMessage reads the trailers of a commit message. Kind is empty if there are none.
// It passes over a trailer that it does not know.
func ParseMessage(message string) (Contents, error) {
	var c Contents
	values := trailers(message)
	for _, f := range c.fields() {
		value := values[f.key]
		if strings.HasPrefix(value, `"`) {
			var err error
			if value, err = strconv.Unquote(value); err != nil {
				return Contents{}, fmt.Errorf("its trailer %s%s is badly quoted", keyPrefix, f.key)
			}
		}
		if f.isID && value != "" && !parse.IsID(value) {
			return Contents{}, fmt.Errorf("its trailer %s%s is not an object id", keyPrefix, f.key)
		}
		*f.value = value
	}
	if index, ok := values[stashIndexKey]; ok {
		var err error
		if c.StashIndex, err = strconv.Atoi(index); err != nil {
			return Contents{}, fmt.Errorf("its trailer %s%s is not a number", keyPrefix, stashIndexKey)
		}
	}
	return c, nil
}

// trailers returns the checkpoint's trailers in the message's last paragraph, without their prefix.
func trailers(message string) map[string]string {
	paragraphs := strings.Split(strings.TrimRight(message, "\n"), "\n\n")
	values := map[string]string{}
	for line := range strings.SplitSeq(paragraphs[len(paragraphs)-1], "\n") {
		key, value, _ := strings.Cut(line, ": ")
		if key, ok := strings.CutPrefix(key, keyPrefix); ok {
			values[key] = value
		}
	}
	return values
}
