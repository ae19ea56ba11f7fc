package cli

import (
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/converge-gate/converge-gate/internal/app/discover"
	"github.com/converge-gate/converge-gate/internal/app/mcpserver"
)

func init() { register(newMCP) }

func newMCP() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Offer check, removable and explain to a model over MCP",
		Long: `Mcp is a Model Context Protocol server on standard input and output. It has the read-only tools
check, removable and explain, and the resource converge-gate://report. A tool takes a path, and
brief to leave out what is safe. The flags hold for every call: a model cannot waive anything.
It ends when its input is closed.`,
		Example: `  converge-gate mcp
  converge-gate mcp -C ~/src/ws --min-idle 30m`,
		Args: cobra.NoArgs,
	}
	flags := addReadFlags(cmd)
	flags.addSince(cmd)
	cmd.Flags().BoolVar(&flags.options.Size, "size", false, "measure each site")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		o := flags.get()
		if err := discover.Validate(o); err != nil {
			return err
		}
		if err := mcpserver.New(o).Run(cmd.Context(), &mcp.StdioTransport{}); err != nil && cmd.Context().Err() == nil {
			return failed(fmt.Errorf("speaking to the client: %w", err))
		}
		return nil
	}
	return cmd
}
