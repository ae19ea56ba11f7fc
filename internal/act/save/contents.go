package save

import (
	"cmp"
	"context"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/checkpoint"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/report"
)

// contentsOf says what restore needs to know of a job's work, but for its index. Base is the holding's commit.
func (s *store) contentsOf(ctx context.Context, j *job, base git.Commit) (c checkpoint.Contents, err error) {
	h := j.holding
	c = checkpoint.Contents{Kind: h.Kind, Ref: h.ID.Ref, Submodule: h.Submodule, Head: h.Commit}
	if h.GitDir != "" && h.GitDir != s.CommonDir && h.Kind != report.BranchHolding {
		c.Worktree = path.Base(h.GitDir)
	}
	switch h.Kind {
	case report.WorktreeHolding:
		if !isRebasing(h.GitDir) {
			c.Ref = h.Saving.Branch
		}
	case report.StashHolding:
		// An autostash is in no list, and counts as the newest entry.
		c.StashIndex, _ = strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(h.ID.Name, "stash@{"), "}"))
		if strings.HasPrefix(h.ID.Name, "stash@{") && s.stashMessages == nil {
			s.stashMessages, err = read(ctx, s.git, git.Call{Op: git.ListReflogs, Input: git.Lines([]string{"refs/stash"})}, reflogMessages)
		}
		c.StashMessage = cmp.Or(s.stashMessages[h.Commit], base.Subject)
	}
	return c, err
}

// isRebasing reports whether a worktree's HEAD is detached by a rebase that is paused.
func isRebasing(gitDir string) bool {
	return slices.ContainsFunc([]string{"rebase-merge", "rebase-apply"}, func(dir string) bool {
		_, err := os.Lstat(gitDir + "/" + dir + "/head-name")
		return err == nil
	})
}

// reflogMessages returns the message of each entry that [git.ListReflogs] printed, by the id of its commit.
func reflogMessages(out string) (map[string]string, error) {
	lines, err := parse.Lines(out)
	messages := map[string]string{}
	for _, line := range lines {
		id, rest, _ := strings.Cut(line, "\x00")
		_, messages[id], _ = strings.Cut(rest, "\x00")
	}
	return messages, err
}
