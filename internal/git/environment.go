package git

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

// A setting is a config key and its value.
type setting = [2]string

// noFile names the empty file in a git variable or setting. Git maps this spelling
// itself on Windows, where some builds die on NUL.
const noFile = "/dev/null"

// toStart returns the variables that git needs to find itself.
func toStart() []string { return inherit("PATH", "SYSTEMROOT", "PATHEXT", "DEVELOPER_DIR") }

// toConfigure adds to [toStart] the variables by which git finds the user's config and ignore file.
// Everything else is dropped: a GIT_INDEX_FILE left by a hook would survive any flag.
func toConfigure() []string {
	return slices.Concat(toStart(), inherit(
		"HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM",
		"USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "PROGRAMDATA",
	))
}

// toConnect returns what ssh, a proxy or a credential helper may need: every
// variable that is not git's own, and git's for ssh and TLS.
func toConnect() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") && !strings.HasPrefix(entry, "GIT_SSH") && !strings.HasPrefix(entry, "GIT_SSL_")
	})
}

// toRunPrograms returns the user's environment as their own git would pass it to a hook, a
// filter or a transport. It lacks only what would point git at another repository or config.
func toRunPrograms() []string {
	return slices.Concat(toConnect(), toConfigure(), inherit(
		"GIT_ASKPASS", "GIT_PROXY_COMMAND", "GIT_PROXY_SSL_CAINFO", "GIT_PROXY_SSL_CERT", "GIT_PROXY_SSL_KEY",
		"GIT_ALLOW_PROTOCOL", "GIT_TERMINAL_PROMPT", "GIT_EXEC_PATH", "GIT_LFS_SKIP_SMUDGE",
	))
}

func inherit(names ...string) []string {
	var variables []string
	for _, name := range names {
		if value, ok := os.LookupEnv(name); ok {
			variables = append(variables, name+"="+value)
		}
	}
	return variables
}

// environ passes config through the environment, where a key may hold "=" and no process list shows it.
func environ(variables []string, config []setting) []string {
	env := append(slices.Clip(variables), "GIT_CONFIG_COUNT="+strconv.Itoa(len(config)))
	for i, setting := range config {
		n := strconv.Itoa(i)
		env = append(env, "GIT_CONFIG_KEY_"+n+"="+setting[0], "GIT_CONFIG_VALUE_"+n+"="+setting[1])
	}
	return env
}

// borrow lets git read another object directory. The path is quoted, since a colon would split it.
func (p *process) borrow(objects string) {
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(objects)
	p.setenv("GIT_ALTERNATE_OBJECT_DIRECTORIES", `"`+quoted+`"`)
}

func (p *process) setenv(name, value string) { p.variables = append(p.variables, name+"="+value) }

func (p *process) configure(key, value string) { p.config = append(p.config, setting{key, value}) }
