package save

import (
	"context"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/probe"
)

// carryOver keeps in the next checkpoint what an --include let into the previous one, or else it
// would be at risk again. It takes that checkpoint's version and never the file, so it publishes
// nothing new: the checkpoint that has the file as it is now may be on another remote.
func (w *workingTree) carryOver(ctx context.Context, previous string) {
	var names []string
	for _, c := range w.changes {
		if isHeldButSaved(c) {
			names = append(names, filesOf(c)...)
		}
	}
	if len(names) == 0 {
		return
	}
	// What cannot be compared stays held back, and is reported so.
	saved, err := w.versionsIn(ctx, previous, names)
	if err != nil {
		return
	}
	committed, err := w.versionsIn(ctx, w.head, names)
	if err != nil {
		return
	}
	w.carried = map[string]parse.Content{}
	for name, version := range saved {
		if version.ID != "" && version != committed[name] {
			w.carried[name] = version
		}
	}
}

// isCarried reports whether the previous checkpoint has a version of all that a change stands for.
func (w *workingTree) isCarried(c finding.Change) bool {
	return !slices.ContainsFunc(filesOf(c), func(name string) bool { return w.carried[name].ID == "" })
}

func isHeldButSaved(c finding.Change) bool { return c.Why != "" && !c.AtRisk && !c.Doubtful }

func filesOf(c finding.Change) []string {
	if len(c.Under) > 0 {
		return c.Under
	}
	return []string{c.Name}
}

// versionsIn returns a commit's version of each path. With no commit there are none.
func (w *workingTree) versionsIn(ctx context.Context, commit string, names []string) (map[string]parse.Content, error) {
	byName := map[string]parse.Content{}
	if commit == "" {
		return byName, nil
	}
	q := probe.Question{Op: probe.Versions, Args: probe.ListOf(commit), Input: string(probe.ListOf(names...))}
	versions, err := ask(ctx, w.git, q, parse.Counted(len(names), parse.Versions))
	if err != nil {
		return nil, err
	}
	for i, version := range versions {
		byName[names[i]] = version
	}
	return byName, nil
}
