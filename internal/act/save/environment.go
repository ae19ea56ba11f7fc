package save

import (
	"context"

	"github.com/converge-gate/converge-gate/internal/git"
)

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
