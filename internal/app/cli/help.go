package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/converge-gate/converge-gate/internal/view/reporttext"
)

// fitHelp wraps the flags' help, and makes cobra's own commands refuse what they do not know.
func fitHelp(root *cobra.Command) {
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

// NewRootAs is [NewRoot] for a program of this name. Git runs git-converge as
// "git converge", and the help then says so.
func NewRootAs(program string) *cobra.Command {
	const spoken = "git converge"
	root := NewRoot()
	if strings.TrimSuffix(filepath.Base(program), ".exe") != "git-converge" {
		return root
	}
	root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: spoken}
	for _, cmd := range append(root.Commands(), root) {
		// Completion scripts are for the program's own name.
		if cmd.Name() != "completion" {
			rename := strings.NewReplacer(" converge-gate ", " "+spoken+" ", " converge-gate\n", " "+spoken+"\n", "(converge-gate ", "("+spoken+" ")
			cmd.Example = strings.TrimSuffix(rename.Replace(cmd.Example+"\n"), "\n")
		}
	}
	return root
}
