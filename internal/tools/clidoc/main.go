// Command clidoc writes the man pages and completion scripts of a release into a
// directory. It is a program of its own so that the gate need not link their generators.
//
// Its test holds docs/cli.md to the commands, and with -update rewrites it.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra/doc"

	"github.com/converge-gate/converge-gate/internal/app/cli"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: clidoc DIR")
		os.Exit(2)
	}
	if err := errors.Join(manPages(filepath.Join(os.Args[1], "man")), completions(filepath.Join(os.Args[1], "completions"))); err != nil {
		fmt.Fprintln(os.Stderr, "clidoc:", err)
		os.Exit(1)
	}
}

func manPages(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root := cli.NewRoot()
	// The generator reads the help as Markdown.
	escape := strings.NewReplacer("*", `\*`, "_", `\_`, "<", `\<`)
	for _, cmd := range append(root.Commands(), root) {
		cmd.Long = escape.Replace(cmd.Long)
	}
	if err := doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "converge-gate", Manual: "converge-gate manual"}, dir); err != nil {
		return err
	}
	// Git answers "git converge --help" with the man page of this name.
	page, err := os.ReadFile(filepath.Join(dir, "converge-gate.1"))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "git-converge.1"), page, 0o644)
}

func completions(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root := cli.NewRoot()
	return errors.Join(
		root.GenBashCompletionFileV2(filepath.Join(dir, "converge-gate.bash"), true),
		root.GenZshCompletionFile(filepath.Join(dir, "_converge-gate")),
		root.GenFishCompletionFile(filepath.Join(dir, "converge-gate.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(dir, "converge-gate.ps1")),
	)
}
