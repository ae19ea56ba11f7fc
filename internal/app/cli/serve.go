package cli

import (
	"fmt"
	"net"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/converge-gate/converge-gate/internal/app/serve"
)

func init() { register(newServe) }

func newServe() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [PATH]",
		Short: "Serve the report and a dashboard over HTTP",
		Long: `Serve answers what check would, for the repository that holds PATH: a dashboard at /, the report
at /api/v1/convergence, recent transcripts at /api/v1/transcripts, and /healthz. It reads the
repository for each request, and writes a transcript only when the result changes. The dashboard
also says what clean would remove. It only shows commands, and never runs one.

An address that is not loopback needs a token in ` + serve.TokenVariable + `. Send it as a bearer
token, or in a browser as the password.

Exit codes: 0 stopped by a signal, 3 could not listen, 2 bad usage.`,
		Example: `  converge-gate serve
  converge-gate serve --recursive ~/src --listen 127.0.0.1:8080`,
		Args: cobra.MaximumNArgs(1),
	}
	flags := addReadFlags(cmd)
	cmd.Flags().BoolVar(&flags.options.Size, "size", true, "measure each site; --size=false reads faster")
	address := cmd.Flags().String("listen", "127.0.0.1:7337", "listen on `HOST:PORT`; port 0 picks a free one")
	recursive := cmd.Flags().BoolP("recursive", "r", false, "serve every repository under PATH")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, c := cmd.Context(), serve.Config{Options: flags.get(), Recursive: *recursive, Refresh: 5 * time.Second}
		c.Flags = sharedFlags(cmd)
		c.Options.Dir = startDir(c.Options.Dir, args)
		var err error
		c.Access, err = serve.NewAccess(*address, os.Getenv(serve.TokenVariable))
		if err != nil {
			return err
		}
		listener, err := net.Listen("tcp", *address)
		if err != nil {
			return failed(fmt.Errorf("%w: choose another address with --listen", err))
		}
		defer listener.Close()
		server, err := serve.New(ctx, c)
		if ctx.Err() != nil {
			return nil // a signal is the normal way to stop the server
		} else if err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "serving on http://%s/\n", listener.Addr())
		if err := server.Serve(ctx, listener); err != nil {
			return failed(err)
		}
		return nil
	}
	return cmd
}

// sharedFlags returns the flags to repeat in the clean command that the dashboard suggests:
// those that describe the repository, such as --bare. It leaves out --allow, because clean would take that
// as permission to move the waived work to the trash.
func sharedFlags(cmd *cobra.Command) []string {
	shared := []string{"strict", "live", "place", "disposable", "precious", "map", "target", "bare", "lock-file", "config"}
	var args []string
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if !slices.Contains(shared, f.Name) {
			return
		}
		values := []string{f.Value.String()}
		if list, isList := f.Value.(pflag.SliceValue); isList {
			values = list.GetSlice()
		}
		for _, value := range values {
			args = append(args, "--"+f.Name+"="+value)
		}
	})
	return args
}
