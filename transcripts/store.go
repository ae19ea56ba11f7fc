package transcripts

import (
	"os"
	"path/filepath"
)

// DefaultDir returns where runs are kept: under RUNNER_TEMP in GitHub Actions,
// else under XDG_STATE_HOME, else under ~/.local/state, else under the
// temporary directory.
func DefaultDir() string {
	base := os.Getenv("XDG_STATE_HOME")
	if temp := os.Getenv("RUNNER_TEMP"); temp != "" && os.Getenv("GITHUB_ACTIONS") == "true" {
		base = temp
	} else if !filepath.IsAbs(base) {
		base = os.TempDir()
		if home, err := os.UserHomeDir(); err == nil {
			base = filepath.Join(home, ".local", "state")
		}
	}
	return filepath.Join(base, "converge-gate", "runs")
}
