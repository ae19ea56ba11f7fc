package transcriptpage

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

// A fact is one line about the run itself.
type fact struct{ Name, Value string }

func (r *Run) facts() []fact {
	run := r.transcript.Run
	if run.Format == 0 {
		return nil // not even the first record could be read
	}
	source := "source unknown"
	if run.Gate.Commit != "" {
		source = "source " + run.Gate.Commit
		if !run.Gate.Clean {
			source += " with local changes"
		}
	}
	all := []fact{
		{"Checkout", string(run.Checkout.Path)},
		{"Commit", run.Checkout.Head},
		{"Branch", run.Checkout.Branch},
		{"Pull request head", run.CI.PullRequestHead},
		{"Event commit", run.CI.EventSHA},
		{"CI", labelled("", run.CI.System, "", run.CI.Repository, "", run.CI.Event, "", run.CI.Ref, "run ", run.CI.Run, "job ", run.CI.Job, "runner ", run.CI.Runner)},
		{"Command", CommandOf(run)},
		{"Options", options(run.Options)},
		{"Config", config(run.Config)},
		{"User's config", config(r.view.Repository.UserConfig)},
		{"Started", moment(run.Time)},
		{"Git", labelled("", run.Git.Version, "at ", string(run.Git.Path))},
		{"Gate", fmt.Sprintf("%s (%s, rules %d, format %d)", run.Gate.Version, source, run.Rules, run.Format)},
		{"Platform", run.Platform},
		{"Mode", string(run.Mode)},
		{"Digest", r.transcript.Digest},
	}
	return slices.DeleteFunc(all, func(f fact) bool { return f.Value == "" })
}

// labelled joins pairs of a label and a value, leaving out those with no value.
func labelled(pairs ...string) string {
	var parts []string
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			parts = append(parts, pair[0]+pair[1])
		}
	}
	return strings.Join(parts, ", ")
}

// options spells the options that are set, as name=value.
func options(all map[string][]transcripts.Text) string {
	var set []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		// These are no flags. They record what a baseline had, for the replay.
		if strings.HasPrefix(name, "since-") || name == "own-stash" {
			continue
		}
		for _, value := range all[name] {
			if unset := value == "false" || value == "0s" || name == "jobs" && value == "0"; !unset {
				set = append(set, name+"="+words.Command(string(value)))
			}
		}
	}
	return strings.Join(set, " ")
}

func config(c *report.Config) string {
	if c == nil {
		return ""
	}
	parts := []string{c.Source}
	for _, key := range slices.Sorted(maps.Keys(c.Values)) {
		for _, value := range c.Values[key] {
			parts = append(parts, key+"="+words.Command(value))
		}
	}
	return strings.Join(parts, " ")
}

// Invocation says on one line which question was asked, under which options and config.
func Invocation(r transcripts.Run, repo report.Repository) string {
	return labelled("", CommandOf(r), "with ", options(r.Options), "and the config ", config(r.Config), "and the user's config ", config(repo.UserConfig))
}

func moment(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02 15:04:05 UTC")
}

func elapsed(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return fmt.Sprintf("%d µs", d.Microseconds())
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}
