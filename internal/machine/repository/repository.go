// Package repository answers the questions that one git command answers. Package git runs the
// command, and this package cuts its output down to what the rules need and a transcript may hold.
package repository

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/git/lfs"
	"github.com/converge-gate/converge-gate/internal/machine/limit"
	"github.com/converge-gate/converge-gate/internal/secret"
	"github.com/converge-gate/converge-gate/probe"
)

// reducers has the questions whose answer is not simply git's output.
var reducers = map[probe.Op]git.Reducer{
	probe.Config:            whole(neededConfig),
	probe.Describe:          whole(secret.Redact),
	probe.Reflog:            whole(secret.Redact),
	probe.Staged:            whole(stagedOnly),
	probe.Horizon:           whole(countAndLast),
	probe.Changes:           changes,
	probe.Trees:             withTrees,
	probe.Versions:          versions,
	probe.Taggers:           linePerObject(4096, tagger),
	probe.Pointers:          linePerObject(lfs.LargestPointer, lfsObject),
	probe.CommittedSettings: committedSettings,
}

// Answer returns an error only if git did not run to an exit of its own, or if its output could not be read.
func Answer(ctx context.Context, q probe.Question) (probe.Answer, error) {
	if reduce, ok := reducers[q.Op]; ok {
		return git.Ask(ctx, q, reduce)
	}
	return git.Ask(ctx, q, func(_ probe.Question, in *bufio.Reader) (string, error) { return readAll(in) })
}

// readAll collects chunks and joins them once, so that its peak is twice the
// answer at most, and the limit at most when the answer is too large.
func readAll(in *bufio.Reader) (string, error) {
	var chunks []string
	for total := 0; ; {
		chunk, err := in.Peek(in.Size())
		total += len(chunk)
		if total > probe.MaxAnswer {
			return "", limit.ErrTooLarge
		}
		chunks = append(chunks, string(chunk))
		_, _ = in.Discard(len(chunk)) // they are in the buffer
		if errors.Is(err, io.EOF) {
			return strings.Join(chunks, ""), nil
		}
		if err != nil {
			return "", err
		}
	}
}

// whole makes a reducer of a function that needs all of the output at once.
func whole(reduce func(string) string) git.Reducer {
	return func(_ probe.Question, in *bufio.Reader) (string, error) {
		out, err := readAll(in)
		return reduce(out), err
	}
}

// stagedOnly drops the entries of a status that have no staged change. The question is asked
// about a worktree whose directory is gone, where git would list every file as deleted.
func stagedOnly(status string) string {
	records := strings.SplitAfter(status, "\x00")
	return strings.Join(slices.DeleteFunc(records, func(r string) bool { return strings.HasPrefix(r, "1 .") }), "")
}

func countAndLast(lines string) string {
	return strconv.Itoa(strings.Count(lines, "\n")) + " " + lastLine(lines)
}

func lastLine(lines string) string {
	return lines[strings.LastIndexByte(strings.TrimSuffix(lines, "\n"), '\n')+1:]
}

// withTrees keeps the lines "commit tree" whose tree is in Args.
func withTrees(q probe.Question, in *bufio.Reader) (string, error) {
	wanted := map[string]bool{}
	for _, tree := range q.Args.Items() {
		wanted[tree] = true
	}
	var out strings.Builder
	lines := bufio.NewScanner(in)
	for lines.Scan() {
		if _, tree, _ := strings.Cut(lines.Text(), " "); wanted[tree] {
			delete(wanted, tree)
			out.WriteString(lines.Text() + "\n")
		}
	}
	return out.String(), lines.Err()
}
