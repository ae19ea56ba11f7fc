package cli

import (
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/converge-gate/converge-gate/internal/act/trash"
	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/view/cleanplan"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
)

func init() { register(newTrash) }

func newTrash() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trash",
		Short: "List or empty what clean has kept",
		Long: `Each run of clean leaves an entry in the repository's trash, with all that it could not prove to be
elsewhere. A later clean removes an entry of over 14 days if it holds nothing that is only here.
Any other goes only by trash empty.`,
		Example: `  converge-gate trash list
  converge-gate trash empty`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("say what to do: trash list, or trash empty") },
	}
	cmd.AddCommand(newTrashList(), newTrashEmpty())
	return cmd
}

func addDirectoryFlag(cmd *cobra.Command) *reading.Options {
	o := &reading.Options{}
	cmd.Flags().StringVarP(&o.Dir, "directory", "C", "", "use the trash of the repository that holds `DIR`")
	_ = cmd.MarkFlagDirname("directory") // the flag was just defined
	return o
}

// findEntry returns the repository's trash and the ID argument, which is empty if none was given.
func findEntry(cmd *cobra.Command, o reading.Options, args []string) (*trash.Bin, string, error) {
	id := ""
	if len(args) > 0 {
		id = args[0]
		if id == "" { // an unset variable in a script must not mean every entry
			return nil, "", errors.New("an empty ID names no entry")
		}
	}
	bin, err := trash.Find(cmd.Context(), trashMachine(cmd), o)
	return bin, id, err
}

// trashListing gives a listing of the trash the Text method that printAndExit needs.
type trashListing struct{ trash.Listing }

func (l trashListing) Text(w io.Writer, style reporttext.Style) error {
	return onPage(func(p *reporttext.Page) { cleanplan.Trash(p, l.Listing, time.Now()) })(w, style)
}

func newTrashList() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "Show each entry with its size and what only it holds",
		Long: `List shows each entry of the trash: its ID, its size, what undo would bring back, and what it holds
that is not known to be anywhere else. It changes nothing.

Exit codes: 0 listed, 3 the trash could not be read, 2 bad usage.`,
		Example: `  converge-gate trash list -C ~/src/ws`,
		Args:    cobra.NoArgs,
	}
	options, format := addDirectoryFlag(cmd), addFormat(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		bin, _, err := findEntry(cmd, *options, nil)
		if err != nil {
			return err
		}
		listing, err := bin.List(cmd.Context(), *options)
		if err != nil {
			return failed(err)
		}
		return printAndExit(cmd, format, trashListing{listing}, 0)
	}
	return cmd
}

func newTrashEmpty() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "empty [ID]",
		Short: "Delete entries of the trash for good",
		Long: `Empty deletes the entry ID for good. With no ID it deletes every entry but those that hold waived
work, a key, a database, a .env file or the like, and those of an interrupted run. It shows what
would be lost and asks first. This cannot be undone.

Exit codes: 0 all of the plan was done, 1 some of it was not, 2 bad usage or no way to ask.`,
		Example: `  converge-gate trash empty
  converge-gate trash empty --yes 20260314-091500`,
		Args: cobra.MaximumNArgs(1),
	}
	options, acting := addDirectoryFlag(cmd), addActingFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		bin, id, err := findEntry(cmd, *options, args)
		if err != nil {
			return err
		}
		e, err := bin.PlanEmptying(cmd.Context(), *options, id)
		if err != nil {
			return err
		}
		return confirmAndApply(cmd, acting, plannedChange[*trash.Emptying]{
			empty: len(e.Entries) == 0, question: "Delete for good? This cannot be undone.", do: e.Do,
			printPlan:   onPage(func(p *reporttext.Page) { cleanplan.Emptying(p, e, time.Now()) }),
			printResult: onPage(func(p *reporttext.Page) { cleanplan.Emptied(p, e) }),
			document:    func() *trash.Emptying { return e },
		})
	}
	return cmd
}
