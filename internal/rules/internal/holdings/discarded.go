package holdings

import (
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
)

// screenDiscarded returns the likely secrets that were written by commits which only a reflog
// reaches, by commit. An amend or a reset is how people take back a secret that they committed.
func (l *Lister) screenDiscarded(t *inquiry.Task) map[string][]finding.Withheld {
	lines := graph.Set{}
	for _, c := range l.Commits.OnlyInReflogs() {
		line := c.ID
		if len(c.Parents) > 0 {
			line += " " + c.Parents[0] // git lists nothing for a merge by itself
		}
		lines[line] = true
	}
	found := map[string][]finding.Withheld{}
	for _, diff := range graph.AskWrites(t, l.asked, l.Forest.Root.Git(), lines.Sorted()).Value {
		for _, write := range diff.Writes {
			if why := secretByName(write.Path); why != "" && write.After.ID != "" {
				found[diff.Commit] = append(found[diff.Commit], finding.Withheld{Name: write.Path, Why: why})
			}
		}
	}
	return found
}
