// Command standalone is converge-gate action and nothing else. The Action builds
// it in place of the whole program, whose servers would lengthen every cold build.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/converge-gate/converge-gate/internal/app/action"
)

func main() {
	if !slices.Equal(os.Args[1:], []string{"action"}) {
		fmt.Fprintln(os.Stderr, "converge-gate: this build has only the command action; build ./cmd/converge-gate for the rest")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	code := action.Run(ctx, action.GitHub{Writer: os.Stdout})
	stop()
	os.Exit(code)
}
