package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/converge-gate/converge-gate/internal/act/git"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
)

// exitNotDone is for a plan of which some part was not carried out.
const exitNotDone = 1

// actingFlags are the flags of every command that changes a repository or a remote.
type actingFlags struct {
	yes, dryRun bool
	format      *choice
}

func addActingFlags(cmd *cobra.Command) *actingFlags {
	a := &actingFlags{format: addFormat(cmd, "text", "json")}
	cmd.Flags().BoolVarP(&a.yes, "yes", "y", false, "carry out the plan without asking")
	cmd.Flags().BoolVarP(&a.dryRun, "dry-run", "n", false, "print the plan and stop")
	return a
}

// A deed is a plan, and the means to carry it out. Document is the type of its JSON.
type deed[Document any] struct {
	// empty is set if there is nothing to ask about. The plan is then carried out all the same.
	empty bool
	// question is asked after the plan, such as "Push 3 checkpoints?".
	question               string
	printPlan, printResult func(io.Writer, reporttext.Style) error
	// do goes on past a failure, and reports whether all was done.
	do func(context.Context) bool
	// document returns the plan, with each result once do has run.
	document func() Document
}

// act prints a plan, gets consent, carries the plan out and prints the result. As JSON it prints
// one document, at the end. It returns what the command's RunE should.
func act[Document any](cmd *cobra.Command, a *actingFlags, d deed[Document]) error {
	out := cmd.OutOrStdout()
	asJSON := a.format.value == "json"
	asks := !a.yes && !a.dryRun && !d.empty && canAsk(cmd)
	var err error
	switch {
	case asks && (asJSON || !isTerminal(out)):
		// The person must see what they agree to, wherever the output goes.
		err = d.printPlan(cmd.ErrOrStderr(), styleFor(cmd.ErrOrStderr()))
	case !asJSON:
		err = d.printPlan(out, styleFor(out))
	}
	if err != nil {
		return failed(fmt.Errorf("printing the plan: %w", err))
	}

	var outcome error
	done := false
	switch {
	case cmd.Context().Err() != nil:
		outcome = exit{exitNotDone, errors.New("interrupted, so nothing was changed")}
	case a.dryRun:
	case !a.yes && !canAsk(cmd):
		outcome = errors.New("nothing was changed, since there is no terminal to ask on: pass --yes to go ahead, or --dry-run for the plan alone")
	case asks && !agrees(cmd, d.question):
		outcome = exit{exitNotDone, errors.New("nothing was changed")}
	default:
		if !d.do(cmd.Context()) {
			outcome = exitWith(exitNotDone)
		}
		done = true
	}

	switch {
	case asJSON:
		err = reporttext.JSON(out, d.document())
	case done:
		err = d.printResult(out, styleFor(out))
	}
	if err != nil {
		return failed(fmt.Errorf("printing the result: %w", err))
	}
	return outcome
}

// canAsk reports whether a person is there to answer.
func canAsk(cmd *cobra.Command) bool {
	in, isFile := cmd.InOrStdin().(*os.File)
	if !isFile || !term.IsTerminal(int(in.Fd())) {
		return false
	}
	prompt, isFile := cmd.ErrOrStderr().(*os.File)
	return isFile && term.IsTerminal(int(prompt.Fd()))
}

// agrees takes anything but a yes for a no, an interruption too.
func agrees(cmd *cobra.Command, question string) bool {
	fmt.Fprintf(cmd.ErrOrStderr(), "\n%s [y/N] ", question)
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // the end of input is a no
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-cmd.Context().Done():
		fmt.Fprintln(cmd.ErrOrStderr())
		return false
	}
}

// launcher returns what runs a command's git. The default of --timeout suits a probe and
// not a push, so it bounds these commands only when it is given.
func launcher(cmd *cobra.Command) git.Launcher {
	var timeout time.Duration
	if cmd.Flags().Changed("timeout") {
		timeout, _ = cmd.Flags().GetDuration("timeout") // it was parsed as one
	}
	return git.Launcher{Timeout: timeout, Prompt: canAsk(cmd)}
}
