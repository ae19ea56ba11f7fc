package cases

import (
	"fmt"
	"os/exec"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
)

// oldGit is the condition that is true for a git before 2.38, which cannot merge without a working tree.
const oldGit = "old-git"

// condition lets a script branch on a repository format, as in "[reftable] deny …", or on
// the version of git, as in "[old-git] check 1".
func (r Runner) condition(name string) (bool, error) {
	if name == oldGit {
		return GitIsOld()
	}
	_, err := ParseVariant(name)
	return slices.Contains(r.Variant, name), err
}

// GitIsOld reports whether the git on PATH is older than 2.38.
func GitIsOld() (bool, error) {
	out, err := exec.Command("git", "version").Output()
	if err != nil {
		return false, fmt.Errorf("git version: %w", err)
	}
	version, err := parse.Version(string(out))
	return !version.AtLeast(2, 38), err
}
