package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/discover"
	"github.com/converge-gate/converge-gate/internal/render"
)

// checkRecursive is check --recursive. It ends with the worst outcome's exit code.
func checkRecursive(cmd *cobra.Command, o gate.Options, format *choice) error {
	var erase func()
	o.Progress, erase = progress(cmd.ErrOrStderr(), "repositories")
	if o.Progress != nil {
		// The search of a large disk takes long, and has no total to count toward.
		fmt.Fprint(cmd.ErrOrStderr(), "searching for repositories")
		erase = func() { fmt.Fprint(cmd.ErrOrStderr(), "\r\x1b[K") }
	}
	summary, err := discover.Check(cmd.Context(), o)
	if erase(); err != nil {
		return err
	}
	return printAndExit(cmd, format, summary, summary.Outcome.ExitCode())
}

type printable interface {
	Text(io.Writer, render.Style) error
}

// printAndExit prints a result that is no report, and ends with its exit code whatever the format.
func printAndExit(cmd *cobra.Command, format *choice, result printable, code int) error {
	var err error
	if w := cmd.OutOrStdout(); format.value == "json" {
		err = render.JSON(w, result)
	} else {
		err = result.Text(w, styleFor(w))
	}
	if err != nil {
		return failed(fmt.Errorf("printing the result: %w", err))
	}
	return exitWith(code)
}
