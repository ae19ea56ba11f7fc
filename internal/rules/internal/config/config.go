// Package config reads the two config files of a reading, and checks their values.
//
// The user's own file applies to every repository. The repository's file,
// .converge-gate.toml, is shared by everyone who works on it. Most keys can also
// be given as flags, so [Settings.Add] checks the values of both.
package config

import (
	"cmp"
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

// Sources says where to look for the config files.
type Sources struct {
	// Cwd is the directory at which a relative File starts.
	Cwd string
	// UserFile is the real path of the user's own config file, or empty.
	UserFile string
	// File, if set, is read instead of the repository's .converge-gate.toml.
	File string
	// Commit, if set, is the commit to read the repository's file from, instead of the disk.
	Commit string
}

// A Config is what the two files say together.
type Config struct {
	Settings Settings
	// Waivers include those that have expired.
	Waivers []waiver.Waiver
	// Repository and User describe the two files for a report. Each is nil if no such file was read.
	Repository, User *report.Config
	// Path is the absolute path of the repository's file, or empty if none was read.
	Path string
}

// A FlagError is a bad value of one option. An edge that has another name for the option can reword it.
type FlagError struct {
	// Flag is the option's name on the command line, without dashes.
	Flag  string
	Cause error
}

func (e FlagError) Error() string { return "--" + e.Flag + ": " + e.Cause.Error() }
func (e FlagError) Unwrap() error { return e.Cause }

// Read reads the user's config file and the repository's. A mistake in a file is an error.
//
// A file that cannot be read adds a reason to the ledger instead. The caller must count
// that reason against every worktree, because the file may name something precious.
func Read(t *inquiry.Task, l *inquiry.Ledger, clone *forest.Clone, from Sources) (Config, error) {
	user, err := readUserFile(t, l, clone, from.UserFile)
	if err != nil {
		return Config{}, err
	}
	shared, path, err := readRepositoryFile(t, l, clone, from)
	if err != nil {
		return Config{}, err
	}
	return Config{
		Settings: user.settings.Plus(shared.settings), Waivers: slices.Concat(shared.waivers, user.waivers),
		Repository: shared.shown, User: user.shown, Path: path,
	}, nil
}

func readUserFile(t *inquiry.Task, l *inquiry.Ledger, clone *forest.Clone, path string) (contents, error) {
	if path == "" {
		return contents{}, nil
	}
	got := inquiry.Get(t, l, l.About(probe.Settings, path), parse.NonEmpty)
	switch {
	case !got.OK, got.Value[0].Kind == listing.Absent:
		return contents{}, nil
	case got.Value[0].Kind == listing.Link: // The path is a real path, so only a broken symlink is still a symlink.
		return contents{}, fmt.Errorf("%s is a symlink that leads nowhere", words.Name(path))
	}
	return file{words.Name(path), verdict.ByUserConfig, clone.Dir}.read(got.Value)
}

// readRepositoryFile reads the file in the main working tree, never the one in a linked
// worktree. Otherwise a worktree could waive its own findings by editing its copy.
func readRepositoryFile(t *inquiry.Task, l *inquiry.Ledger, clone *forest.Clone, from Sources) (c contents, path string, err error) {
	path = paths.From(clone.Dir, configfile.Name)
	source, q := path, l.About(probe.Settings, path)
	switch {
	case from.Commit != "":
		name := paths.Clean(cmp.Or(from.File, configfile.Name))
		if paths.IsAbs(name) || strings.HasPrefix(name+"/", "../") || name == "." || strings.ContainsFunc(name, unicode.IsControl) {
			return contents{}, "", fmt.Errorf("a config file that is read from a commit needs a path inside the repository, not %q", from.File)
		}
		path, source = paths.From(clone.Dir, name), from.Commit+":"+name
		q = inquiry.Git{GitDir: clone.Common, WorkTree: clone.Common}.Question(probe.CommittedSettings, source)
	case from.File != "":
		path = l.Resolve(t, paths.From(from.Cwd, from.File)).Value.Text
		if !l.Settled() {
			return contents{}, "", nil
		}
		source, q = path, l.About(probe.Settings, path)
	case !clone.HasTree():
		return contents{}, "", nil
	}
	got := inquiry.Get(t, l, q, parse.NonEmpty)
	if !got.OK || got.Value[0].Kind == listing.Absent && from.File == "" {
		return contents{}, "", nil
	}
	c, err = file{words.Name(source), verdict.ByConfig, clone.Dir}.read(got.Value)
	return c, path, err
}
