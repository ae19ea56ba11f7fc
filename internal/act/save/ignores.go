package save

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
)

const ignoreFile = ".gitignore"

// anyHome matches where the usual systems keep anyone's home, such as that of the user who ran sudo.
var anyHome = regexp.MustCompile(`^(/root|/home/[^/]+|(.:)?/Users/[^/]+)$`)

// whyIgnoredOnDisk finds the untracked files of a working tree that the person does not mean git to see.
// For example, a branch may be older than the default branch's rule for local_settings.py.
func (s *store) whyIgnoredOnDisk(ctx context.Context, w *workingTree, names []string) (map[string]string, error) {
	why := map[string]string{}
	if err := blameEnvironment(ctx, w.git, why, names); err != nil {
		return nil, err
	}
	hidesUntracked := len(w.config.All("status", "", "showuntrackedfiles")) > 0 &&
		!slices.Contains([]string{"normal", "all"}, w.config.Get("status", "", "showuntrackedfiles")) &&
		!w.config.Bool("status", "", "showuntrackedfiles")
	switch {
	case hidesUntracked:
		blame(why, names, "untracked, which status.showUntrackedFiles hides")
	case isHome(w.git.WorkTree):
		blame(why, names, "untracked in a home directory")
	default:
		// Git has applied HEAD's rules already, unless they were edited.
		applied := w.rules
		if slices.ContainsFunc(w.changes, func(c finding.Change) bool { return path.Base(c.Name) == ignoreFile }) {
			applied = nil
		}
		return why, s.blameDefaultBranches(ctx, why, names, applied)
	}
	return why, nil
}

func isHome(dir string) bool {
	home, _ := os.UserHomeDir() // without one, only the usual places count
	a, errA := os.Stat(home)
	b, errB := os.Stat(dir)
	return anyHome.MatchString(dir) || errA == nil && errB == nil && os.SameFile(a, b)
}

// whyIgnoredInStash finds the files that only "git stash --all" took. An entry does not say in which working
// tree it was made, so the rules of each count, and so do the rules that went into the entry.
func (s *store) whyIgnoredInStash(ctx context.Context, rules map[string]string, names []string) (map[string]string, error) {
	why := map[string]string{}
	for _, tree := range s.screener.private.trees {
		ignored, err := ignoredAmong(ctx, tree, git.ListIgnored, names)
		if err != nil {
			return nil, err
		}
		blame(why, ignored, "ignored")
		if err := blameEnvironment(ctx, tree, why, names); err != nil {
			return nil, err
		}
	}
	ignored, err := s.ignoredUnder(ctx, rules, names)
	if err != nil {
		return nil, err
	}
	blame(why, ignored, "ignored when it was stashed")
	return why, s.blameDefaultBranches(ctx, why, names, rules)
}

// blame gives a cause to the names that have none yet.
func blame(why map[string]string, names []string, cause string) {
	for _, name := range names {
		if why[name] == "" {
			why[name] = cause
		}
	}
}

// blameDefaultBranches adds the names that a remote's default branch ignores, unless it has just the rules that were applied already.
func (s *store) blameDefaultBranches(ctx context.Context, why map[string]string, names []string, applied map[string]string) error {
	if err := s.findDefaultRules(ctx); err != nil {
		return err
	}
	for _, rules := range s.screener.defaultRules {
		if len(rules) == 0 || maps.Equal(rules, applied) {
			continue
		}
		ignored, err := s.ignoredUnder(ctx, rules, names)
		if err != nil {
			return err
		}
		blame(why, ignored, "untracked, and the default branch ignores it")
	}
	return nil
}

func (s *store) findDefaultRules(ctx context.Context) error {
	if s.screener.defaultRules != nil {
		return nil
	}
	found := []map[string]string{}
	for _, remote := range s.Remotes {
		if remote.DefaultBranch == "" {
			continue
		}
		files, err := s.filesOf(ctx, "refs/remotes/"+remote.Name+"/"+remote.DefaultBranch)
		// Git fails for a branch that was never fetched, and for one whose trees a partial clone lacks.
		if err != nil && !errors.As(err, new(*git.Failure)) {
			return err
		}
		found = append(found, rulesAmong(files))
	}
	s.screener.defaultRules = found
	return nil
}

// rulesAmong returns the blob of each .gitignore among a commit's files.
func rulesAmong(files map[string]parse.Content) map[string]string {
	rules := map[string]string{}
	for name, version := range files {
		if path.Base(name) == ignoreFile && strings.HasPrefix(version.Mode, "100") {
			rules[name] = version.ID
		}
	}
	return rules
}

// ignoredUnder returns the names that some .gitignore files would ignore. Git reads
// such rules only from a working tree, so they are written to a temporary directory.
func (s *store) ignoredUnder(ctx context.Context, rules map[string]string, names []string) ([]string, error) {
	var files []*candidate
	for name, id := range rules {
		if filepath.IsLocal(name) {
			files = append(files, &candidate{name: name, id: id})
		}
	}
	if _, err := s.measure(ctx, files); err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(c *candidate) bool { return c.size == 0 }) // it is empty, or a partial clone lacks it
	dir, err := os.MkdirTemp("", "converge-gate-ignore-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	var ids []string
	for _, file := range files {
		ids = append(ids, file.id)
	}
	err = s.git.Stream(ctx, ids, func(_ string, from io.Reader) error {
		name := filepath.Join(dir, files[0].name)
		files = files[1:]
		text, err := io.ReadAll(from)
		if err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return err
		}
		return os.WriteFile(name, text, 0o600)
	})
	if err != nil {
		return nil, err
	}
	return ignoredAmong(ctx, git.Repository{Runner: s.options.Git, GitDir: s.CommonDir, WorkTree: dir}, git.ListIgnored, names)
}

func ignoredAmong(ctx context.Context, tree git.Repository, op git.Op, names []string) ([]string, error) {
	var input []string
	for _, name := range names {
		input = append(input, "./"+name) // so that no name is read as a pathspec's magic
	}
	ignored, err := read(ctx, tree, git.Call{Op: op, Input: git.Records(input)}, parse.Names)
	const noneIgnored = 1
	if failure := new(git.Failure); errors.As(err, &failure) && failure.Code == noneIgnored {
		return nil, nil
	}
	for i, name := range ignored {
		ignored[i] = path.Clean(name)
	}
	return ignored, err
}
