package save

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
)

// label is the subject of every checkpoint. Its last words keep CI from running on it.
const label = "Unreviewed checkpoint [skip ci]"

// build makes a job's checkpoint. Its first parent is the holding's commit. Then come the
// commits of a working tree's staged versions, and last the previous checkpoint, if there is one.
func (s *store) build(ctx context.Context, j *job, previous string) error {
	var tree string
	var parents []string
	if j.holding.Commit != "" {
		base, err := s.git.Commit(ctx, j.holding.Commit)
		if err != nil {
			return err
		}
		tree, parents = base.Tree, []string{j.holding.Commit}
	}
	if j.files != nil {
		files, staged, err := s.writeTrees(ctx, j)
		if err != nil {
			return err
		}
		if s.holdsNothingNew(ctx, j, files, tree, previous) {
			j.Status = Unchanged
			return nil
		}
		onHead := slices.Clone(parents)
		for _, version := range slices.Compact(staged) {
			if version == files || version == tree {
				continue
			}
			commit, err := s.commit(ctx, version, onHead, "The staged versions in "+j.Describe()+".")
			if err != nil {
				return err
			}
			parents = append(parents, commit)
		}
		tree = files
	}
	if previous != "" && !slices.Contains(parents, previous) {
		parents = append(parents, previous)
	}
	var err error
	j.tip, err = s.commit(ctx, tree, parents, "converge-gate save made this of "+j.Describe()+". Nobody has reviewed or tested it.")
	return err
}

// holdsNothingNew is for files that only their filter could compare, now that it has run.
func (s *store) holdsNothingNew(ctx context.Context, j *job, files, head, previous string) bool {
	if slices.ContainsFunc(j.files.changes, func(c finding.Change) bool { return c.Savable() && c.AtRisk }) {
		return false
	}
	if files == head || previous == "" {
		return files == head
	}
	last, err := s.git.Commit(ctx, previous)
	return err == nil && last.Tree == files && slices.Contains(last.Parents, j.holding.Commit)
}

// commit writes the object itself, so that no hook runs, nothing is signed, and no identity is needed.
func (s *store) commit(ctx context.Context, tree string, parents []string, body string) (string, error) {
	if s.committer == "" {
		who, err := s.git.Text(ctx, git.Call{Op: git.Committer})
		if errors.As(err, new(*git.Failure)) {
			who = fmt.Sprintf("converge-gate <checkpoint@converge-gate.invalid> %d +0000", time.Now().Unix())
		} else if err != nil {
			return "", err
		}
		s.committer = who
	}
	lines := []string{"tree " + tree}
	for _, parent := range parents {
		lines = append(lines, "parent "+parent)
	}
	lines = append(lines, "author "+s.committer, "committer "+s.committer, "", label, "", body)
	return s.git.Text(ctx, git.Call{Op: git.WriteCommit, Input: git.Lines(lines)})
}
