package checkpoint

import (
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/report"
)

// A checkpoint of the first release has no trailers. The first word of its leaf gives its kind,
// and the sentence in its message gives the names, as in "made this of branch fix/login".

var (
	sentence   = lazy.Regexp(`(?m)^` + regexp.QuoteMeta(madeOf) + `(.+)` + regexp.QuoteMeta(unreviewed) + `$`)
	stashIndex = lazy.Regexp(`^stash@\{(\d+)\}`)
	leafKinds  = map[string]report.HoldingKind{
		"files": report.WorktreeHolding, "branch": report.BranchHolding, "stash": report.StashHolding,
		"ref": report.RefHolding, "head": report.DetachedHolding, "commit": report.DetachedHolding,
	}
)

// ParseSentence reads what a checkpoint without trailers says about itself: its kind and its names.
// Its commits have to be told from its parents. Kind is empty if save did not make the commit.
func ParseSentence(name Name, message string) Contents {
	match := sentence().FindStringSubmatch(message)
	if match == nil {
		return Contents{}
	}
	what := match[1]
	word, _, _ := strings.Cut(name.Leaf, "-")
	c := Contents{Kind: leafKinds[word]}
	switch c.Kind {
	case report.BranchHolding:
		c.Ref = "refs/heads/" + firstName(strings.TrimPrefix(what, "branch "))
	case report.RefHolding:
		c.Ref = firstName(what)
	case report.StashHolding:
		if index := stashIndex().FindStringSubmatch(what); index != nil {
			c.StashIndex, _ = strconv.Atoi(index[1]) // too large a number only puts the entry last
		}
	case report.WorktreeHolding:
		if name.Leaf != "files" {
			c.Worktree = path.Base(strings.TrimPrefix(what, "the files of "))
		}
	}
	return c
}

// firstName returns the name of the ref that a text starts with. An unprintable name is quoted there.
func firstName(text string) string {
	name, _, _ := strings.Cut(text, " ")
	if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return unquoted
	}
	return name
}

// IsStaged reports whether a message is that of a commit which keeps a staged tree for a checkpoint.
func IsStaged(message string) bool {
	subject, body, _ := strings.Cut(message, "\n\n")
	return strings.Contains(subject, "Unreviewed checkpoint") && strings.HasPrefix(body, stagedIn)
}

// SameWork reports whether two messages are those of checkpoints of the same branch, working tree or other work.
func SameWork(a, b string) bool {
	first := sentence().FindString(a)
	return first != "" && first == sentence().FindString(b)
}
