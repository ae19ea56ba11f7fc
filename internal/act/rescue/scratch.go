package rescue

import (
	"context"
	"os"
	"strings"

	"github.com/converge-gate/converge-gate/internal/git"
)

// A scratch is a repository of the rescue's own. Its Lender is the checkout's object
// directory. Only commands that write no object may borrow from that, or git would touch its files.
type scratch struct {
	git.Repository
	sha256 bool
}

func (x *run) newScratch(ctx context.Context, name string, sha256 bool) (scratch, error) {
	s := scratch{git.Repository{Runner: x.runner, GitDir: x.out.path("scratch/" + name), Scratch: true}, sha256}
	if err := os.MkdirAll(s.GitDir, 0o700); err != nil {
		return s, err
	}
	return s, s.Run(ctx, git.Call{Op: git.Init, Values: []string{s.format()}})
}

func (s scratch) format() string {
	if s.sha256 {
		return "sha256"
	}
	return "sha1"
}

// alone returns the repository without the checkout's objects.
func (s scratch) alone() scratch {
	s.Lender = ""
	return s
}

func lines(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return strings.Join(items, "\n") + "\n"
}
