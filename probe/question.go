package probe

import (
	"context"
	"strings"
)

// An Asker answers a batch of questions, one answer for each, in order. It has
// no error to return: a question that could not be answered has an [Answer]
// whose State says why.
type Asker interface {
	Ask(ctx context.Context, questions []Question) []Answer
}

// An Expecter is an [Asker] that can start on questions before they are asked.
type Expecter interface {
	Asker
	// Expect returns at once. The caller must go on to ask each of the questions,
	// and then gets an answer that may be as old as this call.
	Expect(ctx context.Context, questions []Question)
}

// AskerFunc makes a function an [Asker].
type AskerFunc func(ctx context.Context, questions []Question) []Answer

// Ask calls f.
func (f AskerFunc) Ask(ctx context.Context, questions []Question) []Answer {
	return f(ctx, questions)
}

// A Question is plain data. Each [Op] says which fields it reads.
type Question struct {
	Op Op
	// Site is the path of the worktree on whose behalf it is asked.
	Site string
	// Path is the working tree for git, and the subject of any other question.
	Path string
	// GitDir is the git directory to ask through. Git never discovers one.
	GitDir string
	// Args are revisions, paths or names. None ever becomes a flag.
	Args List
	// Input is git's standard input, or a [List] of paths for the file system.
	Input string
	// Filters names the configured filter drivers, which are switched off.
	Filters List
	// Objects is one more object directory for git to read.
	Objects string
	// Again marks a question that is asked a second time, to notice a change during the reading.
	Again bool
	// Parent is the seq of the record that led to the question. It is no part of
	// the question's identity.
	Parent int
}

// Key returns the question's identity, for use as a map key.
func (q Question) Key() Question {
	q.Parent = 0
	return q
}

// A List is a sequence of strings, each ended by a NUL. Unlike a slice it is
// comparable.
type List string

// ListOf returns the list of the items.
func ListOf(items ...string) List {
	if len(items) == 0 {
		return ""
	}
	return List(strings.Join(items, "\x00") + "\x00")
}

// Items returns the strings in the list.
func (l List) Items() []string {
	if l == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(l), "\x00"), "\x00")
}
