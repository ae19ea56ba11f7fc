// Package show lays a transcript out for a reviewer, as text, Markdown, JSON or
// one self-contained HTML page.
//
// A transcript is untrusted input. Whatever it holds stays text in every format,
// and a long answer is cut in all but JSON. Nothing here checks the reasoning:
// that is gate.Verify.
package show

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/transcripts"
)

// A fact is one line about the run itself.
type fact struct{ Name, Value string }

func facts(t *transcripts.Transcript) []fact {
	r := t.Run
	source := "source unknown"
	if r.Gate.Commit != "" {
		if source = "source " + r.Gate.Commit; !r.Gate.Clean {
			source += " with local changes"
		}
	}
	all := []fact{
		{"Checkout", string(r.Checkout.Path)},
		{"Commit", r.Checkout.Head},
		{"Branch", r.Checkout.Branch},
		{"Pull request head", r.CI.PullRequestHead},
		{"Event commit", r.CI.EventSHA},
		{"CI", labelled("", r.CI.System, "", r.CI.Repository, "", r.CI.Event, "", r.CI.Ref, "run ", r.CI.Run, "job ", r.CI.Job, "runner ", r.CI.Runner)},
		{"Command", string(r.Command)},
		{"Options", options(r.Options)},
		{"Config", config(r)},
		{"Started", moment(r.Time)},
		{"Git", labelled("", r.Git.Version, "at ", string(r.Git.Path))},
		{"Gate", fmt.Sprintf("%s (%s, rules %d, format %d)", r.Gate.Version, source, r.Rules, r.Format)},
		{"Platform", r.Platform},
		{"Mode", string(r.Mode)},
		{"Digest", t.Digest},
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
		for _, value := range all[name] {
			if unset := value == "false" || value == "0s" || name == "jobs" && value == "0"; !unset {
				set = append(set, name+"="+words.Command(string(value)))
			}
		}
	}
	return strings.Join(set, " ")
}

func config(r transcripts.Run) string {
	if r.Config == nil {
		return ""
	}
	parts := []string{r.Config.Source}
	for _, key := range slices.Sorted(maps.Keys(r.Config.Values)) {
		for _, value := range r.Config.Values[key] {
			parts = append(parts, key+"="+words.Command(value))
		}
	}
	return strings.Join(parts, " ")
}

// Invocation says on one line which question was asked, under which options and config.
func Invocation(r transcripts.Run) string {
	return labelled("", string(r.Command), "with ", options(r.Options), "and the config ", config(r))
}

// HarnessCaveat goes with every transcript whose mode is not real.
const HarnessCaveat = "HARNESS: its answers may be injected or replayed, so it is no evidence about a real checkout."

// caveats returns what a reader must know before believing a transcript's outcome.
func caveats(t *transcripts.Transcript) []string {
	var all []string
	if t.End == nil {
		all = append(all, "INCOMPLETE: there is no end record, so this transcript proves nothing.")
	}
	if t.Run.Format != 0 && t.Run.Mode != transcripts.Real {
		all = append(all, HarnessCaveat)
	}
	return all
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
