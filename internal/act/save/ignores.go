package save

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/paths"
)

const ignoreFile = ".gitignore"

// anyHome matches where the usual systems keep anyone's home, such as that of the user who ran sudo.
var anyHome = lazy.Regexp(`^(/root|/home/[^/]+|(.:)?/Users/[^/]+)$`)

// whyIgnoredOnDisk finds the untracked files of a working tree that the person does not mean git to see.
// For example, a branch may be older than the default branch's rule for local_settings.py.
func (s *store) whyIgnoredOnDisk(ctx context.Context, w *workingTree, names []string) (map[string]string, error) {
	why := map[string]string{}
	if err := blameEnvironment(ctx, w.git, why, names); err != nil {
		return nil, err
	}
	blame(why, names, whyAllAreHidden(w.config, w.git.WorkTree))
	return why, s.blameDefaultBranches(ctx, why, names)
}

// whyAllAreHidden says why no untracked file of a working tree is meant for git, or returns "".
func whyAllAreHidden(config parse.Config, top string) string {
	hidesUntracked := len(config.All("status", "", "showuntrackedfiles")) > 0 &&
		!slices.Contains([]string{"normal", "all"}, config.Get("status", "", "showuntrackedfiles")) &&
		!config.Bool("status", "", "showuntrackedfiles")
	switch {
	case hidesUntracked:
		return "untracked, which status.showUntrackedFiles hides"
	case isHome(top):
		return "untracked in a home directory"
	}
	return ""
}

func isHome(dir string) bool {
	home, _ := os.UserHomeDir() // without one, only the usual places count
	return anyHome().MatchString(dir) || isSameFile(home, dir)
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
		blame(why, names, whyAllAreHidden(s.config, tree.WorkTree))
	}
	if err := s.blameRules(ctx, why, names, rules, "ignored when it was stashed"); err != nil {
		return nil, err
	}
	return why, s.blameDefaultBranches(ctx, why, names)
}

// blame gives a cause to the names that have none yet.
func blame(why map[string]string, names []string, cause string) {
	for _, name := range names {
		if why[name] == "" {
			why[name] = cause
		}
	}
}

// blameDefaultBranches adds the names that a remote's default branch ignores. The working tree's
// rules do not stand in for those even on that branch, since a .gitignore on disk may have been edited.
func (s *store) blameDefaultBranches(ctx context.Context, why map[string]string, names []string) error {
	branches := slices.Clone(s.newerDefaults)
	for _, remote := range s.Remotes {
		if remote.DefaultBranch != "" {
			branches = append(branches, "refs/remotes/"+remote.Name+"/"+remote.DefaultBranch)
		}
	}
	for _, branch := range branches {
		rules, err := s.rulesOn(ctx, branch, names)
		if err != nil {
			return err
		}
		if err := s.blameRules(ctx, why, names, rules, "untracked, and the default branch ignores it"); err != nil {
			return err
		}
	}
	return nil
}

// rulesOn returns the blob of each .gitignore on a branch that applies to the names. A tracking ref that does not exist has none.
func (s *store) rulesOn(ctx context.Context, branch string, names []string) (map[string]string, error) {
	files, err := s.filesAround(ctx, branch, names)
	if !errors.As(err, new(*git.Failure)) {
		return rulesAmong(files), err
	}
	found, err := s.git.Describe(ctx, []string{branch})
	if err != nil || found[0].Type == "" {
		return nil, err
	}
	// A partial clone may lack the branch's trees. That counts as lacking the rules at its top.
	return map[string]string{ignoreFile: ""}, nil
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

// blameRules gives a cause to the names that some .gitignore files would ignore.
// If a partial clone lacks one of those, all the names under its directory stay.
func (s *store) blameRules(ctx context.Context, why map[string]string, names []string, rules map[string]string, cause string) error {
	texts := map[string][]byte{}
	for file, id := range rules {
		dir := path.Dir(file)
		under := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return dir != "." && !paths.Within(dir, name) })
		if len(under) == 0 || !filepath.IsLocal(file) {
			continue
		}
		// Each is read alone, since some versions of git give up at the first object that they would have to download.
		if id == "" || s.git.Read(ctx, []string{id}, func(_ string, text []byte) { texts[file] = text }) != nil {
			blame(why, under, "untracked, and the rules that may ignore it could not be read, as in a partial clone")
		}
	}
	if len(texts) == 0 {
		return nil
	}
	ignored, err := s.ignoredUnder(ctx, texts, names)
	blame(why, ignored, cause)
	return err
}

// ignoredUnder returns the names that some .gitignore files, given by their paths, would ignore.
// Git reads such rules only from a working tree, so they are written to a temporary directory.
func (s *store) ignoredUnder(ctx context.Context, texts map[string][]byte, names []string) ([]string, error) {
	dir, err := os.MkdirTemp("", "converge-gate-ignore-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	for file, text := range texts {
		name := filepath.Join(dir, file)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return nil, err
		}
		if err := os.WriteFile(name, text, 0o600); err != nil {
			return nil, err
		}
	}
	return ignoredAmong(ctx, git.Repository{Runner: s.options.Git, GitDir: s.CommonDir, WorkTree: dir}, git.ListIgnored, names)
}

// blameEnvironment adds the untracked files that the caller's own git ignores through config in its
// environment, such as GIT_CONFIG_KEY_0=core.excludesFile. A reading never sees that config, so it lists them.
func blameEnvironment(ctx context.Context, tree git.Repository, why map[string]string, names []string) error {
	if !git.CallerMayIgnore() {
		return nil
	}
	ignored, err := ignoredAmong(ctx, tree, git.ListIgnoredByCaller, names)
	blame(why, ignored, "ignored through git config in the environment")
	return err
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
