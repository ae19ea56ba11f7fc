package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/transcripts"
)

func init() { register(newVersion) }

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version of the gate, its rules and its transcript format",
		Example: "  converge-gate version",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), versionLine())
			return err
		},
	}
}

func versionLine() string {
	b := gate.Version()
	source := "source unknown"
	if b.Commit != "" {
		source = "source " + b.Commit
		if !b.Clean {
			source += " with local changes"
		}
	}
	return fmt.Sprintf("converge-gate %s (%s, rules %d, transcript format %d)", b.Version, source, gate.Rules, transcripts.Format)
}
