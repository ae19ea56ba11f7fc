package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/render"
	"github.com/converge-gate/converge-gate/report"
)

func init() { register(newRemovable, newExplain) }

func newRemovable() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "removable [PATH...]",
		Short: "Say whether worktrees can be deleted without losing anything",
		Long: `Removable judges each named site with everything nested in it, or with no PATH every linked
site. It waives nothing by default, and deletes nothing.

To act on the answer, delete the directory and then run git worktree remove on its recorded
path. Do not run git worktree prune: it also forgets the kept worktrees that a container made.

Exit codes: 0 removable, 1 keep, 3 unknown, 2 bad usage.`,
		Example: `  converge-gate removable .claude/worktrees/fix-login
  converge-gate removable --size --allow squashed
  converge-gate removable --min-idle 2h --print0 | xargs -0 -r du -sh`,
	}
	flags, format := addReadFlags(cmd), addFormat(cmd, "text", "json")
	cmd.Flags().BoolVar(&flags.options.Size, "size", false, "measure each site, and say what would free how much")
	print0 := cmd.Flags().Bool("print0", false, "print only the outermost removable directories, each ended by a NUL")
	cmd.MarkFlagsMutuallyExclusive("print0", "format")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		emit := printer(format, render.Text)
		if *print0 {
			emit = func(w io.Writer, r report.Report) error {
				if err := render.Doubts(cmd.ErrOrStderr(), r); err != nil {
					return err
				}
				return render.Print0(w, r)
			}
		}
		return readAndPrint(cmd, flags.get(), func(o gate.Options) (report.Report, error) {
			return gate.Removable(cmd.Context(), o, args...)
		}, emit)
	}
	return cmd
}

func newExplain() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [PATH]",
		Short: "Show the four questions for one site, each with its answer",
		Long: `Explain judges one site as removable does, and shows how: what is there, what its working tree
holds, where else its commits are, and who claims it. PATH defaults to the working directory.`,
		Example: `  converge-gate explain .claude/worktrees/fix-login`,
		Args:    cobra.MaximumNArgs(1),
	}
	flags, format := addReadFlags(cmd), addFormat(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return readAndPrint(cmd, flags.get(), func(o gate.Options) (report.Report, error) {
			return gate.Explain(cmd.Context(), o, append(args, "")[0])
		}, printer(format, render.Explanation))
	}
	return cmd
}
