package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/format/checkpoint"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

// An object is a commit or an annotated tag.
type object struct {
	git.Commit
	message string
	// tag is the name that an annotated tag has for itself.
	tag           string
	author, email string
	time          time.Time
}

var (
	// A time of more digits would lie beyond the year 9999, which JSON cannot spell.
	identity = lazy.Regexp(`(?m)^(?:author|tagger) (.*?) ?<(.*)> (\d{1,11}) `)
	tagName  = lazy.Regexp(`\Aobject .*\ntype .*\ntag (.+)`)
	// stashedOn matches the messages that git stash writes, such as "WIP on main: 69c180c fix".
	stashedOn = lazy.Regexp(`^(?:WIP on|On) ([^ :]+):`)
)

func readObject(ctx context.Context, repo git.Repository, id string) (object, error) {
	var text string
	if err := repo.Read(ctx, []string{id}, func(_ string, content []byte) { text = string(content) }); err != nil {
		return object{}, err
	}
	header, message, _ := strings.Cut(text, "\n\n")
	o := object{Commit: git.ParseCommit(text), message: message}
	if match := tagName().FindStringSubmatch(header); match != nil {
		o.tag = match[1]
	} else if !parse.IsID(o.Tree) {
		return object{}, errors.New("it is neither a commit nor an annotated tag")
	}
	if match := identity().FindStringSubmatch(header); match != nil {
		seconds, _ := strconv.ParseInt(match[3], 10, 64) // the pattern lets only a number through
		o.author, o.email, o.time = match[1], match[2], time.Unix(seconds, 0).UTC()
	}
	return o, nil
}

// read finds out what the checkpoint has.
func (c *Checkpoint) read(ctx context.Context) error {
	repo := c.from.store.git
	tip, err := readObject(ctx, repo, c.Object)
	if err != nil {
		return err
	}
	c.Author, c.Email, c.Time = words.Name(tip.author), words.Name(tip.email), tip.time
	c.site = c.from.store.siteOf(tip.message)
	if c.contents, err = c.contentsOf(ctx, tip); err != nil {
		return err
	}
	if c.contents.Kind != report.StashHolding {
		return nil
	}
	stash, err := readObject(ctx, repo, c.contents.Head)
	c.contents.StashMessage, c.stashed = cmp.Or(c.contents.StashMessage, stash.Subject), stash.time
	return err
}

func (c *Checkpoint) contentsOf(ctx context.Context, tip object) (checkpoint.Contents, error) {
	if tip.tag != "" {
		return checkpoint.Contents{Kind: report.RefHolding, Ref: tagPrefix + tip.tag, Head: c.Object}, nil
	}
	contents, err := checkpoint.ParseMessage(tip.message)
	if err != nil {
		return contents, err
	}
	if contents.Kind == "" {
		contents = checkpoint.ParseSentence(c.name, tip.message)
		if contents.Kind == "" {
			// Somebody pushed the work itself under this name.
			return checkpoint.Contents{Kind: report.BranchHolding, Ref: branchPrefix + c.name.Leaf, Head: c.Object}, nil
		}
		c.lacksTrailers = true
		if err := readParents(ctx, c.from.store.git, tip, &contents); err != nil {
			return contents, err
		}
	}
	return contents, checkContents(contents, tip)
}

func checkContents(contents checkpoint.Contents, tip object) error {
	switch contents.Kind {
	case report.WorktreeHolding:
		if contents.Head == "" {
			return nil
		}
	case report.BranchHolding, report.DetachedHolding, report.StashHolding, report.RefHolding:
	default:
		return fmt.Errorf("this version does not know its kind, %s", words.Name(string(contents.Kind)))
	}
	if len(tip.Parents) == 0 || tip.Parents[0] != contents.Head {
		return errors.New("its first parent is not the commit that it claims to have saved")
	}
	return nil
}

// readParents tells the parents of a checkpoint without trailers apart, by their messages.
//
// Such a checkpoint has no commit for an index that equals HEAD or the files, so the two cannot be
// told apart, and the changes come back unstaged. Of a conflict it has the base, their side and our
// side in that order, but not those that equal HEAD or the files. Our side is nearly always HEAD.
func readParents(ctx context.Context, repo git.Repository, tip object, contents *checkpoint.Contents) error {
	var staged []string
	for i, id := range tip.Parents {
		parent, err := readObject(ctx, repo, id)
		switch {
		case err != nil:
			return err
		case i == 0 && contents.Kind != report.WorktreeHolding:
			contents.Head = id
		case checkpoint.IsStaged(parent.message):
			staged = append(staged, id)
		case i == 0 && !checkpoint.SameWork(parent.message, tip.message):
			contents.Head = id
		}
	}
	switch len(staged) {
	case 1:
		contents.Staged = staged[0]
	case 2:
		contents.Conflict = [3]string{staged[0], contents.Head, staged[1]}
	case 3:
		contents.Conflict = [3]string{staged[0], staged[2], staged[1]}
	}
	return nil
}

// guessBranches puts a working tree whose checkpoint does not name its branch on the one branch
// that the same clone saved at the same commit. With no such branch, it comes back detached.
func guessBranches(all []*Checkpoint) {
	for _, tree := range all {
		if !tree.lacksTrailers || tree.contents.Kind != report.WorktreeHolding {
			continue
		}
		var branches []string
		for _, c := range all {
			if c.contents.Kind == report.BranchHolding && c.name.Clone == tree.name.Clone && c.contents.Head == tree.contents.Head {
				branches = append(branches, c.contents.Ref)
			}
		}
		if len(branches) == 1 {
			tree.contents.Ref = branches[0]
		}
	}
}

// branch returns the short name of the branch that the checkpoint was made from, or "".
func (c *Checkpoint) branch() string {
	if name, ok := strings.CutPrefix(c.contents.Ref, branchPrefix); ok {
		return name
	}
	if match := stashedOn().FindStringSubmatch(c.contents.StashMessage); match != nil {
		return match[1]
	}
	return ""
}

// describe fills in the printable account of what the checkpoint has.
func (c *Checkpoint) describe() {
	if c.Error != "" {
		c.contents = checkpoint.Contents{}
	}
	c.Kind, c.Branch = c.contents.Kind, words.Name(c.branch())
	switch c.Kind {
	case report.WorktreeHolding:
		c.Of = words.Name(c.contents.Worktree)
	case report.StashHolding:
		c.Of = words.Name(c.contents.StashMessage)
	case report.RefHolding:
		c.Of = words.Name(c.contents.Ref)
	}
}
