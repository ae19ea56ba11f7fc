package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/converge-gate/converge-gate/internal/act/trash"
	"github.com/converge-gate/converge-gate/internal/view/cleanplan"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
)

func init() { register(newUndo) }

func newUndo() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "undo [ID]",
		Short: "Bring back what clean removed",
		Long: `Undo brings back the last run of clean, finished or killed, or the trash entry ID: worktrees at
their paths with their ignored files, and branches with their config. It shows the plan and asks
first. Disposable output is not brought back, and nothing is overwritten.

Exit codes: 0 all is back, 1 some of it is still in the trash, 2 bad usage or no way to ask.`,
		Example: `  converge-gate undo
  converge-gate undo --yes -C ~/src/ws 20260314-091500`,
		Args: cobra.MaximumNArgs(1),
	}
	options, acting := addDirectoryFlag(cmd), addActingFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		bin, id, err := findEntry(cmd, *options, args)
		if err != nil {
			return err
		}
		u, err := bin.PlanUndo(cmd.Context(), id)
		if err != nil {
			return err
		}
		return confirmAndApply(cmd, acting, plannedChange[*trash.Undo]{
			empty: u.Entry == "", question: "Bring it back?", do: u.Do,
			printPlan:   onPage(func(p *reporttext.Page) { cleanplan.Undo(p, u, time.Now()) }),
			printResult: onPage(func(p *reporttext.Page) { cleanplan.Undone(p, u) }),
			document:    func() *trash.Undo { return u },
		})
	}
	return cmd
}
