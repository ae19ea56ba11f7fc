package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/converge-gate/converge-gate/internal/diff"
	"github.com/converge-gate/converge-gate/internal/render"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/transcripts"
)

func init() { register(newDiff) }

func newDiff() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff BEFORE AFTER",
		Short: "Show what changed between two transcripts",
		Long: `Diff lists the sites, reasons and holdings that came, went or changed, and the probe counts,
beside both commits and git versions. It ignores times, process ids, sizes and wording.
Each argument is a transcript, a run's directory or the zip of an artifact.

Exit codes: 0 nothing differs, 1 something does, 3 a transcript is damaged, incomplete or
in a newer format, 2 bad usage.`,
		Example: `  converge-gate diff before/ after/
  converge-gate diff linux.zip macos.zip --format json`,
		Args: cobra.ExactArgs(2),
	}
	format := addFormat(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var sides [2]*transcripts.Transcript
		for i, file := range args {
			t, err := openTranscript(file)
			var unusable exit
			switch {
			case errors.As(err, &unusable):
				return failed(unusable.cause) // 1 would say that the runs differ
			case err != nil:
				return err
			case t.End == nil:
				return failed(fmt.Errorf("%s is incomplete: it has no end record, so there is nothing to compare", words.Name(file)))
			}
			sides[i] = t
		}
		result, out := diff.Transcripts(sides[0], sides[1]), cmd.OutOrStdout()
		var err error
		if format.value == "json" {
			err = render.JSON(out, result)
		} else {
			err = result.Text(out, styleFor(out))
		}
		if err != nil {
			return printed(err)
		}
		return exitWith(min(1, len(result.Changes)))
	}
	return cmd
}
