package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/converge-gate/converge-gate/internal/show"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/transcripts"
)

func init() { register(newShow) }

func newShow() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show FILE...",
		Short: "Print a transcript for a reviewer, or an overview of several",
		Long: `Show prints the verdict that a transcript records, and every probe with its command and decoded
answer. FILE is a transcript, a run's directory or the zip of an artifact. Given several, it
prints one overview with the worst outcome first. The HTML is one file that works offline.

Show checks the chain, but not the reasoning: that is verify.

Exit codes: 0 shown, whatever the outcome; 1 damaged; 3 written in a newer format; 2 bad usage.`,
		Example: `  converge-gate show transcript.jsonl | less
  converge-gate show artifact.zip --format html > transcript.html
  converge-gate show artifacts/*.zip --format markdown`,
		Args: cobra.MinimumNArgs(1),
	}
	format := addFormat(cmd, "text", "markdown", "html", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var overview show.Overview
		one := map[string]func(io.Writer, *transcripts.Transcript) error{
			"text": show.Text, "markdown": show.Markdown, "html": show.HTML, "json": show.JSON,
		}[format.value]
		several := map[string]func(io.Writer) error{
			"text": overview.Text, "markdown": overview.Markdown, "html": overview.HTML, "json": overview.JSON,
		}[format.value]
		for _, file := range args {
			t, err := openTranscript(file)
			if err != nil {
				return err
			}
			if len(args) == 1 {
				return printed(one(cmd.OutOrStdout(), t))
			}
			overview.Add(file, t)
		}
		return printed(several(cmd.OutOrStdout()))
	}
	return cmd
}

// openTranscript gives a file that cannot be believed the exit code that verify would.
func openTranscript(file string) (*transcripts.Transcript, error) {
	t, err := transcripts.Open(file)
	switch {
	case errors.Is(err, transcripts.ErrDamaged):
		return nil, exit{1, fmt.Errorf("%s is %w", words.Name(file), err)}
	case errors.Is(err, transcripts.ErrNewer):
		return nil, failed(fmt.Errorf("%s was %w", words.Name(file), err))
	}
	return t, err
}

func printed(err error) error {
	if err != nil {
		return failed(fmt.Errorf("printing the result: %w", err))
	}
	return nil
}
