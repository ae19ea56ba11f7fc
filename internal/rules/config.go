package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/converge-gate/converge-gate/internal/format/configfile"
	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/waiver"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// A config is what one config file says.
type config struct {
	settings Settings
	waivers  []waiver.Waiver
	// shown is nil if there is no file.
	shown *report.Config
}

// readConfig reads the user's config file and the repository's, and puts their
// waivers in force. A file that cannot be read is a reason at every site, since it
// may name something precious.
func (r *reading) readConfig(t *inquiry.Task, c *forest.Clone) error {
	if err := errors.Join(r.Flags.checkCost(), r.openBaseline(c)); err != nil {
		return err
	}
	user, err := r.readUserConfig(t, c)
	if err != nil {
		return err
	}
	shared, err := r.readSharedConfig(t, c)
	if err != nil {
		return err
	}
	r.file = user.settings.plus(shared.settings)
	r.config, r.waivers.userConfig = shared.shown, user.shown
	r.gatherWaivers(t, slices.Concat(shared.waivers, user.waivers))
	return nil
}

func (r *reading) readUserConfig(t *inquiry.Task, c *forest.Clone) (config, error) {
	if r.UserConfig == "" {
		return config{}, nil
	}
	l := &r.everywhere
	got := inquiry.Get(t, l, l.About(probe.Settings, r.UserConfig), parse.NonEmpty)
	switch {
	case !got.OK, got.Value[0].Kind == listing.Absent:
		return config{}, nil
	case got.Value[0].Kind == listing.Link: // one that leads somewhere was followed
		return config{}, fmt.Errorf("%s is a symlink that leads nowhere", words.Name(r.UserConfig))
	}
	return configFile{words.Name(r.UserConfig), verdict.ByUserConfig, c.Dir}.read(got.Value)
}

// readSharedConfig reads from the main working tree, never from a linked one,
// which could otherwise waive its own findings.
func (r *reading) readSharedConfig(t *inquiry.Task, c *forest.Clone) (config, error) {
	l := &r.everywhere
	r.configPath = paths.From(c.Dir, configfile.Name)
	source, q := r.configPath, l.About(probe.Settings, r.configPath)
	switch {
	case r.ConfigCommit != "":
		name := paths.Clean(cmp.Or(r.ConfigFile, configfile.Name))
		if paths.IsAbs(name) || strings.HasPrefix(name+"/", "../") || name == "." || strings.ContainsFunc(name, unicode.IsControl) {
			return config{}, fmt.Errorf("a config file that is read from a commit needs a path inside the repository, not %q", r.ConfigFile)
		}
		r.configPath, source = paths.From(c.Dir, name), r.ConfigCommit+":"+name
		q = inquiry.Git{GitDir: c.Common, WorkTree: c.Common}.Question(probe.CommittedSettings, source)
	case r.ConfigFile != "":
		r.configPath = l.Resolve(t, paths.From(r.Cwd, r.ConfigFile)).Value.Text
		if !l.Settled() {
			return config{}, nil
		}
		source, q = r.configPath, l.About(probe.Settings, r.configPath)
	case !c.HasTree():
		return config{}, nil
	}
	got := inquiry.Get(t, l, q, parse.NonEmpty)
	if !got.OK || got.Value[0].Kind == listing.Absent && r.ConfigFile == "" {
		return config{}, nil
	}
	return configFile{words.Name(source), verdict.ByConfig, c.Dir}.read(got.Value)
}
