package repository

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/secret"
)

// neededKeys has the keys that the rules need, by section. "remote.*" stands for the section of any one remote,
// so remote.origin.url is needed, and remote.url is not. The rest of the config is never recorded.
var neededKeys = map[string][]string{
	"annex":        {"uuid"},
	"branch.*":     {"remote", "pushremote", "merge"},
	"convergegate": {"end"},
	"core":         {"bare", "worktree", "sshcommand", "trustctime", "checkstat", "hookspath", "ignorecase", "sparsecheckout"},
	"credential":   {"helper"},
	"credential.*": {"helper"},
	"fetch":        {"prune"},
	"filter.*":     {"clean", "process", "smudge", "required"},
	"gc":           {"worktreepruneexpire"},
	"http.*":       {"savecookies"},
	"lfs":          {"storage"},
	"push":         {"default", "followtags", "recursesubmodules"},
	"remote":       {"pushdefault"},
	"remote.*":     {"url", "pushurl", "fetch", "push", "mirror", "promisor", "partialclonefilter", "prune"},
	"status":       {"showuntrackedfiles"},
	"submodule":    {"recurse"},
	"submodule.*":  {"ignore"},
	"svn-remote.*": {"url", "fetch", "branches", "tags"},
	"url.*":        {"insteadof", "pushinsteadof"},
	"user":         {"email", "name"},
}

// neededSections are needed whole.
var neededSections = []string{"extensions", "includeif"}

// neededConfig reduces git's listing of its config to the settings that the rules need, redacted. In that listing a
// NUL ends the scope of each setting, and another ends the setting. A setting that is cut off is left out.
func neededConfig(listed string) string {
	var out strings.Builder
	fields := strings.Split(listed, "\x00")
	for ; len(fields) > 2; fields = fields[2:] {
		scope, setting := fields[0], fields[1]
		if name, _, _ := strings.Cut(setting, "\n"); isNeeded(name) {
			out.WriteString(scope + "\x00" + redactSetting(setting) + "\x00")
		}
	}
	return out.String()
}

func isNeeded(name string) bool {
	section, key, _ := strings.Cut(name, ".")
	if slices.Contains(neededSections, section) {
		return true
	}
	if dot := strings.LastIndexByte(key, '.'); dot >= 0 {
		section, key = section+".*", key[dot+1:]
	}
	return slices.Contains(neededKeys[section], key)
}

// redactSetting keeps of a setting that names a program only that it is set, since a command line can hold any
// secret. Keys are redacted too: a token can sit in a url.*.insteadOf key.
func redactSetting(setting string) string {
	key, value, set := strings.Cut(setting, "\n")
	section, _, _ := strings.Cut(key, ".")
	program := section == "filter" || section == "credential" || section == "includeif" || key == "core.sshcommand" || key == "user.name"
	switch {
	case program && value != "":
		value = secret.Marker
	case !strings.HasSuffix(key, ".fetch"):
		value = secret.RedactURL(value)
	}
	if dot := strings.LastIndexByte(key, '.'); section != "filter" && dot > len(section) {
		key = section + "." + secret.RedactURL(key[len(section)+1:dot]) + key[dot:]
	}
	if !set {
		return key
	}
	return key + "\n" + value
}
