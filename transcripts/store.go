package transcripts

import (
	"os"
	"path/filepath"
	"time"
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

// Create makes a new run directory under dir, whose name sorts by time, and an
// empty transcript in it. It never touches an earlier run.
func Create(dir string, now time.Time) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	run, err := os.MkdirTemp(dir, now.UTC().Format("20060102T150405.000Z")+"-")
	if err != nil {
		return nil, err
	}
	return os.OpenFile(filepath.Join(run, FileName), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}
