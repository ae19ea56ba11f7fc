package parse

import (
	"slices"
	"strings"
)

// A Setting is one entry of git's config. In remote.origin.url, Section is "remote", Sub is "origin" and
// Key is "url". Section and Key are lower case.
type Setting struct {
	Scope, Section, Sub, Key, Value string
}

// A Config is git's settings in the order in which git reads them, so a later one overrides an earlier one.
type Config []Setting

// ReadConfig reads the answer to a config question. The gate passes git a marker setting in the section
// convergegate, which git lists last. An answer that does not end with the marker was cut off.
func ReadConfig(s string) (Config, error) {
	fields, err := Names(s)
	var c Config
	for ; len(fields) >= 2; fields = fields[2:] {
		name, value, set := strings.Cut(fields[1], "\n")
		if !set {
			value = "true"
		}
		first, last := strings.IndexByte(name, '.'), strings.LastIndexByte(name, '.')
		if first < 0 {
			return c, malformed(name)
		}
		c = append(c, Setting{fields[0], name[:first], name[min(first+1, last):last], name[last+1:], value})
	}
	if err == nil && (len(c) == 0 || c[len(c)-1].Scope != "command" || c[len(c)-1].Section != "convergegate") {
		err = errCutOff
	}
	return c, err
}

// All returns every value of a key.
func (c Config) All(section, sub, key string) []string {
	var values []string
	for _, s := range c {
		if s.Section == section && s.Sub == sub && s.Key == key {
			values = append(values, s.Value)
		}
	}
	return values
}

// Get returns the last value of a key, which is the one that git uses. It is empty if the key is not set.
func (c Config) Get(section, sub, key string) string {
	if values := c.All(section, sub, key); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Bool returns a key's value as git reads a boolean.
func (c Config) Bool(section, sub, key string) bool {
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(c.Get(section, sub, key)))
}

// Subsections returns the sorted names under a section, such as those of the remotes.
func (c Config) Subsections(section string) []string {
	var names []string
	for _, s := range c {
		if s.Section == section {
			names = append(names, s.Sub)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// FromFiles returns the settings without the gate's own overrides, such as that of core.hooksPath.
func (c Config) FromFiles() Config {
	return slices.DeleteFunc(slices.Clone(c), func(s Setting) bool { return s.Scope == "command" })
}

// Partial reports whether the repository is a partial clone, which may lack the files of its commits.
func (c Config) Partial() bool {
	return slices.ContainsFunc(c, func(s Setting) bool {
		return (s.Key == "promisor" || s.Key == "partialclone" || s.Key == "partialclonefilter") && c.Bool(s.Section, s.Sub, s.Key)
	})
}
