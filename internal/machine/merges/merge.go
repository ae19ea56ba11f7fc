package merges

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/probe"
)

// The merge question has git make many three-way merges of files at once, in a scratch repository:
//
//  1. cat-file reads the blobs. What the sides of a merge have in common is cut short (abridge.go).
//  2. fast-import makes four commits: the base, its two children, and what is expected. Each merge is one path.
//  3. merge-tree merges the children, and diff-tree compares its result with what was expected.
//
//	base ── ours ────┐
//	   │             ├── the result of merge-tree
//	   ├─── theirs ──┘
//	   └─── expected
//
// In the repository itself merge-tree would run merge drivers and write objects. Even in one that only
// borrows the objects, it renews the time of each pack in which it finds its result.

// largestMerge is the size past which a file counts as binary, and so as a conflict.
const largestMerge = 4 << 20

// The answers for one merge.
const (
	asExpected  = "expected"
	otherResult = "other"
	conflict    = "conflict"
	// notExpected is one of the last two, for a caller to whom they are the same.
	notExpected = "not"
	missingBlob = "missing"
)

// A fileMerge is one item of the question.
type fileMerge struct {
	// blobs are the numbers of the base, ours, theirs and the expected result.
	blobs [4]int
	// exact asks to tell a conflict from another result.
	exact  bool
	answer string
}

func fileMerges(items []string, blobs int) ([]*fileMerge, error) {
	var merges []*fileMerge
	for _, item := range items {
		numbers, exact := strings.CutSuffix(item, " exact")
		m, fields := &fileMerge{exact: exact}, strings.Fields(numbers)
		if len(fields) != len(m.blobs) {
			return nil, fmt.Errorf("%q is no merge", item)
		}
		for i, field := range fields {
			n, err := strconv.Atoi(field)
			if err != nil || n < 0 || n >= blobs {
				return nil, fmt.Errorf("the merge %q names no blob of the question", item)
			}
			m.blobs[i] = n
		}
		merges = append(merges, m)
	}
	if len(merges) == 0 {
		return nil, errors.New("there is nothing to merge")
	}
	return merges, nil
}

// runMerge answers the merge question.
func runMerge(ctx context.Context, q probe.Question) (probe.Answer, error) {
	ids := strings.Fields(q.Input)
	merges, err := fileMerges(q.Args.Items(), len(ids))
	if err != nil {
		return probe.Answer{}, err
	}
	scratch, err := git.NewMergeRepository(len(ids[0]) == 64)
	if err != nil {
		return probe.Answer{}, err
	}
	defer scratch.Remove()

	texts := newTexts()
	a, err := scratch.ReadBlobs(ctx, q, func(_ probe.Question, in *bufio.Reader) (string, error) { return "", texts.read(in, len(ids)) })
	if err != nil || a.Exit != 0 {
		return a, err
	}
	open := map[string]*fileMerge{}
	for i, m := range merges {
		m.answer = texts.answerAtOnce(m)
		if m.answer == "" {
			open[strconv.Itoa(i)] = m
		}
	}
	if len(open) > 0 {
		err := mergeAll(ctx, scratch, texts, open)
		a.Then = scratch.Ran
		if err != nil {
			return a, err
		}
	}
	var out strings.Builder
	for _, m := range merges {
		out.WriteString(cmp.Or(m.answer, asExpected) + "\n")
	}
	a.Stdout = out.String()
	return a, nil
}

// mergeAll has git make the merges, each at the path that is its key. It sets the answer of those that do not end as expected.
func mergeAll(ctx context.Context, scratch *git.MergeRepository, texts *texts, merges map[string]*fileMerge) error {
	stream, writer := io.Pipe()
	defer stream.Close()
	go func() { writer.CloseWithError(writeCommits(writer, texts, merges)) }()
	if err := scratch.Import(ctx, stream); err != nil {
		return err
	}
	conflicts, differences, err := scratch.Merge(ctx)
	if err != nil {
		return err
	}
	// The marker differs in any case, which shows that the comparison was made.
	if !strings.HasSuffix(string(differences), endMarker+"\x00") {
		return errors.New("diff-tree did not compare the result")
	}
	record := func(names probe.List, answer string) {
		for _, name := range names.Items() {
			if m := merges[name]; m != nil {
				m.answer = answer
			}
		}
	}
	record(differences, otherResult)
	record(conflicts, conflict)
	return nil
}

// endMarker is a path that sorts after the numbers, and that only the expected tree has.
const endMarker = "end"

// writeCommits writes the input for fast-import.
func writeCommits(w io.Writer, texts *texts, merges map[string]*fileMerge) error {
	out := bufio.NewWriterSize(w, 1<<16)
	var trees [4]bytes.Buffer
	mark := 0
	for name, m := range merges {
		for side, text := range texts.abridge(m.blobs) {
			mark++
			fmt.Fprintf(out, "blob\nmark :%d\ndata %d\n%s\n", mark, len(text), text)
			fmt.Fprintf(&trees[side], "M 100644 :%d %s\n", mark, name)
		}
	}
	for side, branch := range []string{"base", "ours", "theirs", "expected"} {
		fmt.Fprintf(out, "commit refs/heads/%s\ncommitter <> 0 +0000\ndata %d\n%s\n", branch, len(branch), branch)
		if side > 0 {
			fmt.Fprint(out, "from refs/heads/base\n")
		}
		fmt.Fprint(out, &trees[side])
	}
	fmt.Fprintf(out, "M 100644 :%d %s\n", mark, endMarker)
	return out.Flush()
}
