// Package merges answers the questions that compare versions of a file, by which the rules
// tell whether a change has landed. An answer is a word for each comparison, and never has any content.
package merges

import (
	"context"

	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/probe"
)

// Answers reports whether the question is one of this package's.
func Answers(op probe.Op) bool { return op == probe.Merge || op == probe.Untouched }

// Answer returns an error only if git did not run to an exit of its own, or if its output could not be read.
func Answer(ctx context.Context, q probe.Question) (probe.Answer, error) {
	if q.Op == probe.Merge {
		return runMerge(ctx, q)
	}
	return git.Ask(ctx, q, untouched)
}
