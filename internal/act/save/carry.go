package save

import (
	"context"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
)

// carryOver keeps in the next checkpoint what an --include let into the previous one, or else it
// would be at risk again. It takes that checkpoint's version and never the file, so it publishes
// nothing new: the checkpoint that has the file as it is now may be on another remote.
func (s *store) carryOver(ctx context.Context, w *workingTree, committed map[string]parse.Content, previous string) {
	var names []string
	for _, c := range w.changes {
		if isHeldButSaved(c) {
			names = append(names, namesOf(c)...)
		}
	}
	if len(names) == 0 {
		return
	}
	saved, err := s.filesOf(ctx, previous)
	if err != nil {
		return // what cannot be compared stays held back, and is reported so
	}
	w.carried = map[string]parse.Content{}
	for _, name := range names {
		if version := saved[name]; version.ID != "" && version != committed[name] {
			w.carried[name] = version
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
