package save

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
)

// carryOver keeps in the next checkpoint what an --include let into the previous one, or else it
// would be at risk again. It takes that checkpoint's version and never the file, so it publishes
// nothing new: the checkpoint that has the file as it is now may be on another remote.
func (w *workingTree) carryOver(committed, saved map[string]parse.Content) {
	w.carried = map[string]parse.Content{}
	for _, c := range w.changes {
		if !isHeldButSaved(c) {
			continue
		}
		for _, name := range namesOf(c) {
			if version := saved[name]; version.ID != "" && version != committed[name] {
				w.carried[name] = version
			}
		}
	}
}

// isCarried reports whether the previous checkpoint has a version of all that a change stands for.
func (w *workingTree) isCarried(c finding.Change) bool {
	return !slices.ContainsFunc(namesOf(c), func(name string) bool { return w.carried[name].ID == "" })
}

func isHeldButSaved(c finding.Change) bool { return c.Why != "" && !c.AtRisk && !c.Doubtful }

func namesOf(c finding.Change) []string {
	if len(c.Under) > 0 {
		return c.Under
	}
	return []string{c.Name}
}
