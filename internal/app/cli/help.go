package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/converge-gate/converge-gate/internal/view/reporttext"
)

// customizeHelp wraps the descriptions of flags to the page width. It also makes cobra's built-in commands
// fail on bad arguments, as in "help nonsense", or "completion" without a shell.
func customizeHelp(root *cobra.Command) {
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", fmt.Sprintf(".FlagUsagesWrapped %d ", reporttext.Width)))
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Args = func(_ *cobra.Command, args []string) error {
				if _, rest, err := root.Find(args); err != nil || len(rest) > 0 {
					return fmt.Errorf("there is no command %q (see %s help)", strings.Join(args, " "), root.CommandPath())
				}
				return nil
			}
		case "completion":
			cmd.Short, cmd.Long = "Print the completion script for bash, fish, powershell or zsh", ""
			cmd.Example = "  source <(converge-gate completion bash)"
			cmd.RunE = func(*cobra.Command, []string) error {
				return fmt.Errorf("name a shell: bash, fish, powershell or zsh (see %s --help)", cmd.CommandPath())
			}
		}
	}
}

// NewRootAs is [NewRoot] for a program that was started under the given name. If the name is git-converge,
// which git runs for "git converge", the help and its examples say "git converge".
func NewRootAs(program string) *cobra.Command {
	const spoken = "git converge"
	root := NewRoot()
	if strings.TrimSuffix(filepath.Base(program), ".exe") != "git-converge" {
		return root
	}
	root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: spoken}
	for _, cmd := range append(root.Commands(), root) {
		// A completion script completes the program's own name, so that example stays as it is.
		if cmd.Name() != "completion" {
			rename := strings.NewReplacer(" converge-gate ", " "+spoken+" ", " converge-gate\n", " "+spoken+"\n", "(converge-gate ", "("+spoken+" ")
			cmd.Example = strings.TrimSuffix(rename.Replace(cmd.Example+"\n"), "\n")
		}
	}
	return root
}
