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

	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
)

// exitNotDone is the exit code when all or part of a plan was not carried out.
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

// A plannedChange is what a command such as clean is about to change, with the functions that print the
// plan and carry it out. Document is the type that --format json prints.
type plannedChange[Document any] struct {
	// empty is set if the plan has nothing to confirm. No question is asked then, but do is still called.
	empty bool
	// question is asked after the plan, such as "Push 3 checkpoints?".
	question               string
	printPlan, printResult func(io.Writer, reporttext.Style) error
	// do carries the plan out. It continues after a step fails, and reports whether every step succeeded.
	do func(context.Context) bool
	// document returns the plan for JSON output. After do has run, it includes the result of each step.
	document func() Document
}

// confirmAndApply prints a plan, asks for confirmation, carries the plan out and prints the result. With
// --format json it prints a single document at the end. The command's RunE should return its error as it
// is.
func confirmAndApply[Document any](cmd *cobra.Command, a *actingFlags, d plannedChange[Document]) error {
	out := cmd.OutOrStdout()
	asJSON := a.format.value == "json"
	asks := !a.yes && !a.dryRun && !d.empty && canAsk(cmd)
	var err error
	switch {
	case asks && (asJSON || !isTerminal(out)):
		// Standard output is redirected or reserved for JSON, so show the plan where the question will appear.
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

// canAsk reports whether a person can be asked: both standard input and standard error are terminals.
func canAsk(cmd *cobra.Command) bool {
	in, isFile := cmd.InOrStdin().(*os.File)
	if !isFile || !term.IsTerminal(int(in.Fd())) {
		return false
	}
	prompt, isFile := cmd.ErrOrStderr().(*os.File)
	return isFile && term.IsTerminal(int(prompt.Fd()))
}

// agrees asks the question and reports whether the answer is "y" or "yes". Any other answer means no, and
// so does Ctrl-C.
func agrees(cmd *cobra.Command, question string) bool {
	fmt.Fprintf(cmd.ErrOrStderr(), "\n%s [y/N] ", question)
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // the end of input counts as "no"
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

// launcher returns the launcher for the git commands that write. They have a time limit only if the user
// passed --timeout, because the flag's default is meant for a probe and is too short for a large push.
func launcher(cmd *cobra.Command) git.Launcher {
	var timeout time.Duration
	if cmd.Flags().Changed("timeout") {
		timeout, _ = cmd.Flags().GetDuration("timeout") // the flag is defined as a duration
	}
	return git.Launcher{Timeout: timeout, Prompt: canAsk(cmd)}
}
