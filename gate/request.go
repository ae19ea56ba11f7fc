package gate

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/converge-gate/converge-gate/internal/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

// A request is everything a reading depends on besides its answers. The run
// record holds all of it, so that a replay needs nothing from this machine.
type request struct {
	command report.Command
	// cwd is the working directory, from which relative paths start.
	cwd, dir string
	targets  []string

	top, strict, deep, live, size, explain bool
	// flags are the settings that the caller gave, to which the config file's are added.
	flags                    settings
	lockFiles                []string
	minIdle                  time.Duration
	configFile, configCommit string
	eventCommit              string

	// The rest is recorded, and bears on no verdict.
	jobs, transcriptDir string
	timeout             time.Duration
}

func (r *request) take(o Options, targets []string) error {
	cwd, err := syscall.Getwd() // not $PWD, which may spell it in another case
	if err != nil && !filepath.IsAbs(o.Dir) {
		return fmt.Errorf("the working directory is gone or unreadable, so name the checkout by its full path: %w", err)
	} else if err != nil {
		cwd = o.Dir
	}
	r.cwd, r.dir = resolveExisting(cwd), filepath.ToSlash(o.Dir)
	r.top, r.strict, r.deep, r.live, r.size = o.Top, o.Strict, o.Deep, o.Live, o.Size
	r.minIdle, r.configFile, r.configCommit, r.eventCommit = o.MinIdle, filepath.ToSlash(o.Config), o.ConfigCommit, o.CI.EventSHA
	r.jobs, r.timeout, r.transcriptDir = strconv.Itoa(o.Jobs), o.Timeout, o.TranscriptDir
	for _, target := range targets {
		if target == "" {
			return errors.New("an empty path names no site")
		}
		r.targets = append(r.targets, filepath.ToSlash(target))
	}
	for _, file := range o.LockFiles {
		if file == "" {
			return errors.New("--lock-file: an empty path names no file")
		}
		r.lockFiles = append(r.lockFiles, paths.From(r.cwd, filepath.ToSlash(file)))
	}
	switch {
	case o.Jobs < 0, o.Timeout < 0, o.MinIdle < 0:
		return errors.New("--jobs, --timeout and --min-idle cannot be negative")
	case o.ConfigCommit != "" && !parse.IsID(o.ConfigCommit):
		return fmt.Errorf("the commit to read the config file from, %q, is not a full commit id", o.ConfigCommit)
	case o.NoTranscript && (o.TranscriptDir != "" || o.TranscriptTo != nil):
		return errors.New("--no-transcript and --transcript-dir exclude each other")
	}
	return r.flags.takeFlags(o, r.cwd)
}

// The fields of a request, by the names that the run record gives them.
func (r *request) fields() (lists map[string]*[]string, texts map[string]*string, switches map[string]*bool, durations map[string]*time.Duration) {
	return map[string]*[]string{
			"paths": &r.targets, "lock-file": &r.lockFiles, "allow": &r.flags.allow, "place": &r.flags.places,
			"disposable": &r.flags.disposable, "precious": &r.flags.precious, "map": &r.flags.rewrites,
		}, map[string]*string{
			"cwd": &r.cwd, "dir": &r.dir, "bare": &r.flags.bare, "config": &r.configFile, "config-commit": &r.configCommit,
			"jobs": &r.jobs, "transcript-dir": &r.transcriptDir,
		}, map[string]*bool{
			"top": &r.top, "strict": &r.strict, "deep": &r.deep, "live": &r.live, "size": &r.size, "explain": &r.explain,
		}, map[string]*time.Duration{"min-idle": &r.minIdle, "timeout": &r.timeout}
}

func (r *request) encode() map[string][]transcripts.Text {
	options := map[string][]transcripts.Text{}
	put := func(name string, values ...string) {
		options[name] = []transcripts.Text{}
		for _, value := range values {
			if value != "" {
				options[name] = append(options[name], transcripts.Text(value))
			}
		}
	}
	lists, texts, switches, durations := r.fields()
	for name, field := range lists {
		put(name, *field...)
	}
	for name, field := range texts {
		put(name, *field)
	}
	for name, field := range switches {
		put(name, strconv.FormatBool(*field))
	}
	for name, field := range durations {
		put(name, field.String())
	}
	return options
}

// recordedRequest reads a request back. A value that is not as encode wrote it
// reads as its zero, and the replay then differs or does not.
func recordedRequest(run transcripts.Run) request {
	r := request{command: run.Command, eventCommit: run.CI.EventSHA}
	lists, texts, switches, durations := r.fields()
	for name, recorded := range run.Options {
		var values []string
		for _, value := range recorded {
			values = append(values, string(value))
		}
		switch one := strings.Join(values, ""); {
		case lists[name] != nil:
			*lists[name] = values
		case texts[name] != nil:
			*texts[name] = one
		case switches[name] != nil:
			*switches[name] = one == "true"
		case durations[name] != nil:
			*durations[name], _ = time.ParseDuration(one)
		}
	}
	return r
}
