package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/verdict"
)

// readFlags are the flags of every command that reads a checkout.
type readFlags struct {
	options       gate.Options
	allow, forbid []string
}

func addReadFlags(cmd *cobra.Command) *readFlags {
	r := &readFlags{}
	f, o := cmd.Flags(), &r.options
	f.StringVarP(&o.Dir, "directory", "C", "", "read the repository that holds `DIR`")
	f.StringSliceVar(&r.allow, "allow", nil, "waive the reasons with this `CODE`, or with CODE:GLOB those that match")
	f.StringSliceVar(&r.forbid, "forbid", nil, "let no waiver of this `CODE` apply, whatever its source")
	f.BoolVar(&o.Strict, "strict", false, "drop the default waivers and the proof by content")
	f.BoolVar(&o.Deep, "deep", false, "distrust stat data, search disposable directories, count reflogs")
	f.BoolVar(&o.Live, "live", false, "ask each remote for its refs (the only use of the network)")
	f.StringArrayVar(&o.Places, "place", nil, "another `DIR` whose entries should be worktrees")
	f.StringSliceVar(&o.Disposable, "disposable", nil, "a `NAME` or glob of more ignored content that holds no work")
	f.StringArrayVar(&o.Precious, "precious", nil, "a `GLOB` that is never disposable or waived by default")
	f.StringArrayVar(&o.Map, "map", nil, "where recorded paths are on this machine, as `FROM=TO`")
	f.StringArrayVar(&o.Targets, "target", nil, "a `GLOB` of more remote branches on which work lands")
	f.StringVar(&o.Bare, "bare", "", "the bare repository at `DIR` counts as elsewhere (default ../.bare)")
	f.StringArrayVar(&o.LockFiles, "lock-file", nil, "every site is busy while the advisory lock `FILE` is held")
	f.DurationVar(&o.MinIdle, "min-idle", 0, "a site touched within this `TIME`, such as 30m, is in use")
	f.StringVar(&o.Config, "config", "", "read `FILE` in place of the clone's .converge-gate.toml")
	f.IntVarP(&o.Jobs, "jobs", "j", 0, "run `N` probes at once (default one more than the CPUs)")
	f.DurationVar(&o.Timeout, "timeout", 2*time.Minute, "the `TIME` that each probe may take")
	f.StringVar(&o.TranscriptDir, "transcript-dir", "", "keep runs in `DIR` (default $XDG_STATE_HOME/converge-gate/runs)")
	f.BoolVar(&o.NoTranscript, "no-transcript", false, "write no transcript")

	var codes []string
	for _, code := range verdict.Codes() {
		if code.Waivable() {
			codes = append(codes, string(code))
		}
	}
	complete(cmd, "allow", codes)
	complete(cmd, "forbid", codes)
	for _, name := range []string{"directory", "place", "bare", "transcript-dir"} {
		_ = cmd.MarkFlagDirname(name) // the flags were just defined
	}
	return r
}

// addSince adds --since to a command that reads. Save has a flag of that name with a meaning of its own.
func (r *readFlags) addSince(cmd *cobra.Command) {
	cmd.Flags().StringVar(&r.options.Since, "since", "", "waive what the earlier run in `TRANSCRIPT` already had")
}

func complete(cmd *cobra.Command, flag string, choices []string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

// get returns the options that the flags and the environment ask for.
func (r *readFlags) get() gate.Options {
	o := r.options
	o.Allow, o.Forbid = asCodes(rejoinBraces(r.allow)), asCodes(r.forbid)
	o.Disposable = rejoinBraces(o.Disposable)
	o.CI, o.UserConfig = gate.DetectCI(os.Getenv), gate.DetectUserConfig(os.Getenv)
	return o
}

func asCodes(values []string) []verdict.Code {
	var codes []verdict.Code
	for _, value := range values {
		codes = append(codes, verdict.Code(value))
	}
	return codes
}

// rejoinBraces repairs globs that a list flag split at their commas: "*.{pem" and "key}" become "*.{pem,key}" again.
func rejoinBraces(pieces []string) []string {
	var values []string
	open := 0
	for _, piece := range pieces {
		if open > 0 {
			values[len(values)-1] += "," + piece
		} else {
			values = append(values, piece)
		}
		open = max(0, open+strings.Count(piece, "{")-strings.Count(piece, "}"))
	}
	return values
}

// A choice is a flag with a fixed set of values, the first being its default.
type choice struct {
	value   string
	choices []string
}

func addFormat(cmd *cobra.Command, choices ...string) *choice {
	c := &choice{choices[0], choices}
	cmd.Flags().Var(c, "format", "print the result as `FORMAT`: "+strings.Join(choices, ", "))
	complete(cmd, "format", choices)
	return c
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "choice" }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.choices, value) {
		return fmt.Errorf("choose one of %s", strings.Join(c.choices, ", "))
	}
	c.value = value
	return nil
}
