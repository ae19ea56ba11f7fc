package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/converge-gate/converge-gate/internal/app/cli"
)

var update = flag.Bool("update", false, "rewrite docs/cli.md")

const regenerate = "go test ./internal/tools/clidoc -update"

func TestTheReferenceIsCurrent(t *testing.T) {
	const file = "../../../docs/cli.md"
	want := reference(cli.NewRoot())
	if *update {
		if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(file)
	if diff := gocmp.Diff(string(got), want); err != nil || diff != "" {
		t.Errorf("run %s (error %v, -file +commands):\n%s", regenerate, err, diff)
	}
}

func reference(root *cobra.Command) string {
	commands := slices.DeleteFunc(slices.Clone(root.Commands()), func(cmd *cobra.Command) bool { return !cmd.IsAvailableCommand() })
	// What check and explain have in common is what every reader has.
	check, _, _ := root.Find([]string{"check"})
	explain, _, _ := root.Find([]string{"explain"})
	shared := slices.DeleteFunc(flagRows(check), func(row string) bool {
		return !slices.Contains(flagRows(explain), row) || strings.Contains(row, "`--format ")
	})

	var b strings.Builder
	fmt.Fprintf(&b, "# Command line\n\n<!-- Generated from the commands by: %s -->\n\n%s\n\n", regenerate, prose(root.Long))
	b.WriteString("Colour and progress appear only on a terminal. `NO_COLOR` turns colour off, and `TERM=dumb` both.\n\n| Command | Purpose |\n|---|---|\n")
	for _, cmd := range commands {
		fmt.Fprintf(&b, "| [`%s`](#%[1]s) | %s |\n", cmd.Name(), prose(cmd.Short))
	}
	b.WriteString("\n## Reading flags\n\nThe commands that read a checkout share these.\n" + table(shared))
	for _, cmd := range commands {
		fmt.Fprintf(&b, "\n## %s\n\n```text\n%s\n```\n\n%s\n", cmd.Name(), cmd.UseLine(), prose(cmp.Or(cmd.Long, cmd.Short+".")))
		rows := flagRows(cmd)
		own := slices.DeleteFunc(slices.Clone(rows), func(row string) bool { return slices.Contains(shared, row) })
		if lacks := func(row string) bool { return cmd.Flags().Lookup(flagName(row)) == nil }; !slices.ContainsFunc(shared, lacks) {
			rows = own
			b.WriteString("\nIt takes the [reading flags](#reading-flags).\n")
		}
		b.WriteString(table(rows))
		if cmd.Example != "" {
			fmt.Fprintf(&b, "\n```sh%s\n```\n", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n"))
		}
	}
	return b.String()
}

var prose = strings.NewReplacer("*", `\*`, "<", `\<`, "|", `\|`).Replace

func flagRows(cmd *cobra.Command) []string {
	var rows []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		name := "`" + strings.TrimSpace("--"+f.Name+" "+value) + "`"
		if f.Shorthand != "" {
			name += ", `-" + f.Shorthand + "`"
		}
		if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, f.DefValue) {
			usage += " (default " + f.DefValue + ")"
		}
		if _, repeats := f.Value.(pflag.SliceValue); repeats {
			usage += " (repeatable)"
		}
		if !f.Hidden {
			rows = append(rows, "| "+name+" | "+prose(usage)+" |\n")
		}
	})
	return rows
}

func flagName(row string) string {
	return strings.TrimPrefix(strings.Fields(strings.Split(row, "`")[1])[0], "--")
}

func table(rows []string) string {
	if len(rows) == 0 {
		return ""
	}
	return "\n| Flag | Meaning |\n|---|---|\n" + strings.Join(rows, "")
}

func TestManPagesAndCompletions(t *testing.T) {
	dir := t.TempDir()
	if err := cmp.Or(manPages(dir), completions(dir)); err != nil {
		t.Fatal(err)
	}
	for name, says := range map[string]string{
		"converge-gate.1": "converge-gate-check(1)", "git-converge.1": "converge-gate-check(1)", "converge-gate-check.1": "--recursive",
		"converge-gate.bash": "__complete", "_converge-gate": "#compdef", "converge-gate.fish": "__complete", "converge-gate.ps1": "__complete",
	} {
		if data, err := os.ReadFile(dir + "/" + name); err != nil || !strings.Contains(string(data), says) {
			t.Errorf("%s lacks %q (error %v)", name, says, err)
		}
	}
}
