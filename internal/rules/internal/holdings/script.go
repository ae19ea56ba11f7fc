package holdings

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/words"
)

// A script is a run of git commands for one site. Each runs only if the one before succeeded.
type script struct {
	lister *Lister
	to     *destination
	git    []string
	steps  []string
}

// newScript spells out the git directory wherever git could not find it, or the working tree, by itself.
func (l *Lister) newScript(s *forest.Site, to *destination) *script {
	git := []string{"git", "-C", s.Path}
	misled := l.config.Get("core", "", "worktree") != "" || s == l.Forest.Root && l.config.Bool("core", "", "bare")
	switch {
	case !s.Tree:
		git = []string{"git", "-C", s.Admin.Dir, "--git-dir=.", "--work-tree=."}
	case s.Admin.Container || s.Admin.Dangling || l.Forest.Super != nil || misled:
		git = append(git, "--git-dir", s.Admin.Dir, "--work-tree", ".")
	}
	return &script{lister: l, to: to, git: git}
}

func (s *script) command(args ...string) string { return words.Command(slices.Concat(s.git, args)...) }
func (s *script) add(step string)               { s.steps = append(s.steps, step) }
func (s *script) run(args ...string)            { s.add(s.command(args...)) }
func (s *script) commit(args ...string)         { s.run(slices.Concat(s.identity(), args)...) }
func (s *script) String() string                { return strings.Join(s.steps, " && ") }

// orElse gives the last step others to run if it fails.
func (s *script) orElse(write func(*script)) {
	other := &script{lister: s.lister, to: s.to, git: s.git}
	write(other)
	instead := other.String()
	if len(other.steps) > 1 {
		instead = "{ " + instead + "; }"
	}
	last := len(s.steps) - 1
	s.steps[last] = "{ " + s.steps[last] + " || " + instead + "; }"
}

// identity stands in for what the config lacks of a name and an address. The user's variables still outrank it.
func (s *script) identity() []string {
	var flags []string
	if s.lister.config.Get("user", "", "name") == "" {
		flags = append(flags, "-c", "user.name=converge-gate")
	}
	if s.lister.config.Get("user", "", "email") == "" {
		flags = append(flags, "-c", "user.email=checkpoint@converge-gate.invalid")
	}
	return flags
}
