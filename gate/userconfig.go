package gate

import (
	"cmp"
	"os"
	"path/filepath"
)

// DetectUserConfig returns the path of the user's own config file, or "" if there is
// none. It reads XDG_CONFIG_HOME, or else the home directory's variable, through a
// function such as [os.Getenv].
func DetectUserConfig(getenv func(string) string) string {
	dir := getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(cmp.Or(getenv("HOME"), getenv("USERPROFILE")), ".config")
	}
	file := filepath.Join(dir, "converge-gate", "config.toml")
	// A home that cannot be entered, as under sudo or in a container, is somebody else's.
	if _, err := os.Lstat(file); err != nil || !filepath.IsAbs(file) {
		return ""
	}
	return file
}
