package save

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/probe"
)

// ListAsPushWould answers a reading's question for a remote's refs with the credentials that a push would use.
// A reading never prompts, and runs no core.sshCommand or credential helper from the repository's own config.
// So it cannot reach every remote that git push can.
func (p *Plan) ListAsPushWould(ctx context.Context, q probe.Question) (string, error) {
	repo := git.Repository{Runner: p.options.Git, GitDir: q.GitDir}
	if q.Path != q.GitDir {
		repo.WorkTree = q.Path
	}
	repo, err := trusted(ctx, repo)
	if err != nil {
		return "", err
	}
	remote := q.Args.Items()[0]
	if q.Op == probe.PushRemote {
		if remote, err = pushURL(ctx, repo, remote, q.Input); err != nil {
			return "", err
		}
	}
	var listed strings.Builder
	err = repo.Run(ctx, git.Call{Op: git.ListRemote, Remote: remote, Output: &listed})
	return listed.String(), err
}

// pushURL returns one of a remote's push URLs, which are numbered from 0.
func pushURL(ctx context.Context, repo git.Repository, remote, number string) (string, error) {
	listed, err := repo.Text(ctx, git.Call{Op: git.PushURLs, Remote: remote})
	if err != nil {
		return "", err
	}
	urls := strings.Split(listed, "\n")
	i, err := strconv.Atoi(strings.TrimSpace(number))
	if err != nil || i >= len(urls) {
		return "", errors.New("the remote has no such push URL")
	}
	return urls[i], nil
}
