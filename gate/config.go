package gate

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/converge-gate/converge-gate/internal/configfile"
	"github.com/converge-gate/converge-gate/internal/forest"
	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/listing"
	"github.com/converge-gate/converge-gate/internal/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
)

// readConfig reads the config file from the main working tree, never from a
// linked one, which could otherwise waive its own findings. A file that cannot
// be read is a reason at every site, since it may name something precious.
func (r *reading) readConfig(t *inquiry.Task, c *forest.Clone) error {
	l := &r.everywhere
	r.configPath = paths.From(c.Dir, configfile.Name)
	source, q := r.configPath, l.About(probe.Settings, r.configPath)
	switch {
	case r.configCommit != "":
		name := paths.Clean(cmp.Or(r.configFile, configfile.Name))
		if paths.IsAbs(name) || strings.HasPrefix(name+"/", "../") || name == "." || strings.ContainsFunc(name, unicode.IsControl) {
			return fmt.Errorf("a config file that is read from a commit needs a path inside the repository, not %q", r.configFile)
		}
		r.configPath, source = paths.From(c.Dir, name), r.configCommit+":"+name
		q = inquiry.Git{GitDir: c.Common, WorkTree: c.Common}.Question(probe.CommittedSettings, source)
	case r.configFile != "":
		r.configPath = l.Resolve(t, paths.From(r.cwd, r.configFile)).Value.Text
		if source, q = r.configPath, l.About(probe.Settings, r.configPath); !l.Settled() {
			return nil
		}
	case !c.HasTree():
		return nil
	}
	got := inquiry.Get(t, l, q, parse.NonEmpty)
	if !got.OK || got.Value[0].Kind == listing.Absent && r.configFile == "" {
		return nil
	}
	switch source = words.Name(source); got.Value[0].Kind {
	case listing.File:
		return r.takeConfig(source, got.Value[1:], c.Dir)
	case listing.Absent:
		return fmt.Errorf("--config: %s does not exist", source)
	case listing.Link:
		return fmt.Errorf("%s is a symlink, which the gate never follows: name the file itself with --config", source)
	default:
		return fmt.Errorf("%s is not a regular file", source)
	}
}

// takeConfig checks the file's values, whose relative paths start at the clone.
func (r *reading) takeConfig(source string, values []listing.Record, clone string) error {
	r.config = &report.Config{Source: source, Values: map[string][]string{}}
	for _, record := range values {
		if record.Kind == listing.Denied {
			return fmt.Errorf("%s: %s", source, words.Line(record.Cause))
		}
		line, rest, _ := strings.Cut(record.Text, " ")
		key, value, _ := strings.Cut(rest, " ")
		// The file is shared between systems, so a backslash is a separator on all of them.
		value = strings.TrimSpace(strings.ReplaceAll(value, `\`, "/"))
		if err := r.file.add(key, value, clone); err != nil {
			return fmt.Errorf("%s: line %s: %s: %w", source, line, key, err)
		}
	}
	for key, values := range map[string][]string{
		"allow": r.file.allow, "places": r.file.places, "disposable": r.file.disposable, "precious": r.file.precious,
		"map": r.file.rewrites, "bare": {r.file.bare},
	} {
		if len(values) > 0 && values[0] != "" {
			r.config.Values[key] = words.Names(values, len(values))
		}
	}
	return nil
}
