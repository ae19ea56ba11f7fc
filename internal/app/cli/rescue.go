package cli

import (
	"errors"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/converge-gate/converge-gate/internal/act/rescue"
	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/report"
)

func init() { register(newRescue) }

func newRescue() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rescue --out DIR [PATH]",
		Short: "Copy the work at risk into a git bundle that restores anywhere",
		Long: `Rescue reads the repository as check does, and writes what exists only here to DIR/work.bundle:
unpushed commits, stash entries, and each dirty working tree as an unreviewed checkpoint.
DIR/RESTORE.md has the commands that bring it back in a fresh clone. The checkout is not changed.

The bundle holds file contents. Ignored files are left out unless they match --precious.

Exit codes: 0 everything at risk was saved, or nothing is; 3 something was not; 2 bad usage.`,
		Example: `  converge-gate rescue --out ~/rescues/ws
  converge-gate rescue ~/src/ws --out /mnt/usb/ws --precious '*.env' --max-size 5GiB`,
		Args: cobra.MaximumNArgs(1),
	}
	flags, format := addReadFlags(cmd), addFormat(cmd, "text", "json")
	out, maxSize := "", byteSize(rescue.DefaultMaxSize)
	cmd.Flags().StringVar(&out, "out", "", "write to `DIR`, which must be new or empty and outside the checkout")
	cmd.Flags().Var(&maxSize, "max-size", "stop if the rescue would take more than `SIZE`, such as 200MB")
	_ = cmd.MarkFlagDirname("out") // the flag was just defined
	_ = cmd.MarkFlagRequired("out")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		o := flags.get()
		var erase func()
		o.Dir = startDir(o.Dir, args)
		o.Progress, erase = progress(cmd.ErrOrStderr(), "probes")
		r, err := reading.Run(cmd.Context(), reading.Options(o), reading.Question{Command: report.CheckCommand})
		erase()
		if err != nil {
			return err
		}
		result, err := rescue.Write(cmd.Context(), r, rescue.Options{Out: out, MaxSize: int64(maxSize), Git: launcher(cmd)})
		if errors.As(err, new(rescue.UsageError)) {
			return err
		} else if err != nil {
			return failed(err)
		}
		if w := cmd.OutOrStdout(); format.value == "json" {
			err = reporttext.JSON(w, result)
		} else {
			err = rescue.Text(w, result, styleFor(w))
		}
		if err != nil {
			return failed(fmt.Errorf("printing the result: %w", err))
		}
		if !result.Complete() {
			return exitWith(exitUnknown)
		}
		return nil
	}
	return cmd
}

// A byteSize is a flag that takes a size with a unit.
type byteSize int64

func (b *byteSize) String() string { return humanize.IBytes(uint64(*b)) }
func (b *byteSize) Type() string   { return "size" }

func (b *byteSize) Set(value string) error {
	n, err := humanize.ParseBytes(value)
	if err != nil || n == 0 || n > math.MaxInt64 {
		return errors.New("give a size above zero, such as 200MB or 2GiB")
	}
	*b = byteSize(n)
	return nil
}
