package holdings

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/verdict"
)

// waivedFiles are the uncommitted files of one working tree that do not count. Whoever waived
// one did not mean it to be published: it may be the credentials that a login step left.
type waivedFiles struct {
	names map[string]bool
	// blanket is set if the whole code is waived. That singles out no file, so the remedy stays whole.
	blanket bool
}

func waivedAmong(findings []finding.Finding, holding finding.HoldingID) waivedFiles {
	files := waivedFiles{names: map[string]bool{}}
	for _, f := range findings {
		if f.Holding != holding || !f.Waived {
			continue
		}
		for _, item := range f.All {
			files.names[item.Name] = true
		}
		// The first rules had only blanket waivers, and named none.
		files.blanket = files.blanket || len(f.WaivedBy) == 0 || slices.ContainsFunc(f.WaivedBy, func(by verdict.Waiver) bool {
			return by.Allow == string(f.Code) && by.Source != verdict.ByBaseline
		})
	}
	return files
}

// leaveOut reports whether a remedy must not commit a change.
func (files waivedFiles) leaveOut(c finding.Change) bool {
	return files.names[c.Name] && !files.blanket
}

// without returns the changes that are not waived. A directory loses those of its files that are.
func (files waivedFiles) without(changes []finding.Change) []finding.Change {
	var rest []finding.Change
	for _, c := range changes {
		if !files.names[c.Name] {
			c.Under = slices.DeleteFunc(slices.Clone(c.Under), func(name string) bool { return files.names[name] })
			rest = append(rest, c)
		}
	}
	return rest
}
