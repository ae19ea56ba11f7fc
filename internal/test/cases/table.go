package cases

import (
	"fmt"
	"slices"
	"strings"
)

// kinds are the headings of the table, in order.
var kinds = []string{
	"Core", "CI checkouts", "Hidden work", "Lookalikes", "No false alarms", "Sites", "Index and files",
	"Disposables", "Submodules", "Commits elsewhere", "Claims", "Options",
}

var markdown = strings.NewReplacer(`\`, `\\`, "|", `\|`, "*", `\*`, "_", `\_`, "`", "\\`", "[", `\[`, "<", "&lt;", "\n", " ")

// MarkdownText returns text that stays text in a cell of a Markdown table.
func MarkdownText(s string) string { return markdown.Replace(s) }

// Table returns the cases as Markdown for a page in docs, one table for each kind.
func Table(all []Case) (string, error) {
	rows := make([]string, len(kinds))
	for _, c := range all {
		at := slices.Index(kinds, c.Kind)
		if at < 0 {
			return "", fmt.Errorf("%s: the kind %q is none of %q", c.Name, c.Kind, kinds)
		}
		var answers []string
		for _, a := range c.Expected {
			answers = append(answers, MarkdownText(a.String()))
		}
		rows[at] += fmt.Sprintf("| [%s](../%s/%[1]s.txtar) | %[3]s | %s | %s |\n", c.Name, Dir, MarkdownText(c.About), strings.Join(answers, "<br>"), c.Control)
	}
	var b strings.Builder
	for i, kind := range kinds {
		fmt.Fprintf(&b, "\n### %s\n\n| Case | State | Answer | Control |\n|---|---|---|---|\n%s", kind, rows[i])
	}
	return b.String(), nil
}
